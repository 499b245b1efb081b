// The buttons of a preference, procedure or lesson in a list.

import { change, restoring } from "./actions.js";
import { h } from "./dom.js";
import { openEditor } from "./editor.js";

export function upkeep(row) {
  const where = row.scope === "user" ? ", in any project" : "";
  const retire = () => change("forget", { ids: [row.id] }, `Retired. Agents are no longer told it${where}.`, restoring(row.id));
  return h("div.tools", h("button", { onclick: () => openEditor(row) }, "Edit"), h("button.danger", { onclick: retire }, "Retire"));
}
