// The buttons of a preference, procedure or lesson in a list.

import { retire } from "./actions.js";
import { h } from "./dom.js";
import { openEditor } from "./editor.js";

export function upkeep(row) {
  return h("div.tools", h("button", { onclick: () => openEditor(row) }, "Edit"), h("button.danger", { onclick: () => retire(row) }, "Retire"));
}
