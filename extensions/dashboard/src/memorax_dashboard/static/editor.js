// Editing a memory's text. A draft outlives other pages, and another's change to the memory.

import { toast } from "./actions.js";
import { post } from "./api.js";
import { h } from "./dom.js";
import { refresh } from "./route.js";

const drafts = new Map();
const keyOf = ({ scope, id }) => `${scope} ${id}`;
const textOf = (record) => record.text || record.assistant;

addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some(({ text, original }) => text !== original)) event.preventDefault();
});

export const isEditing = (record) => drafts.has(keyOf(record));

export function beginEdit(record) {
  const text = textOf(record);
  if (!isEditing(record)) drafts.set(keyOf(record), { text, original: text, revision: record.revision });
  refresh();
}

export function editor(record) {
  const draft = drafts.get(keyOf(record));
  // Where the user can see the present text, saving replaces that version and no later one.
  const isOvertaken = draft.revision !== record.revision && draft.original !== textOf(record);

  function close() {
    drafts.delete(keyOf(record));
    refresh();
  }

  async function save() {
    const { written } = await post("write", { id: record.id, text: draft.text, expected_revision: record.revision });
    toast(written ? "Saved. The earlier text is in the history." : "Not saved: the memory has changed meanwhile.");
    if (written) close();
    else refresh();
  }

  const area = h("textarea", {
    "aria-label": "Text of the memory",
    "data-focus": true,
    oninput: () => (draft.text = area.value),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && save(),
  });
  area.value = draft.text;
  return h(
    "div.editor",
    isOvertaken &&
      h("div.notice.conflict", { role: "alert" }, h("strong", "This memory changed while you were editing. It now says:"), h("p.text", textOf(record))),
    area,
    h(
      "div.tools",
      h("button.primary", { onclick: save }, isOvertaken ? "Replace it with mine" : "Save"),
      h("button", { onclick: close }, isOvertaken ? "Discard mine" : "Cancel"),
    ),
  );
}
