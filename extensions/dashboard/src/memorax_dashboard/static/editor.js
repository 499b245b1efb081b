// Editing a memory's text. A draft outlives another's change to the memory.

import { saved, toast } from "./actions.js";
import { get, post } from "./api.js";
import { h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { refresh, toMemory } from "./route.js";

const draftFor = ({ id }) => draftOf(`edit ${id}`);
const textOf = (record) => record.text || record.assistant;

export const isEditing = (record) => Boolean(draftFor(record).get());

export function beginEdit(record) {
  const text = textOf(record);
  if (!isEditing(record)) draftFor(record).set({ text, original: text, revision: record.revision });
  refresh();
}

/** Go from a list to the memory's own page, with its editor open. */
export async function openEditor(row) {
  const { record } = await get("memory", { id: row.id });
  location.hash = toMemory(row);
  beginEdit(record);
}

export function editor(record) {
  const kept = draftFor(record);
  const draft = kept.get();
  // Where the user can see the present text, saving replaces that version and no later one.
  const isOvertaken = draft.revision !== record.revision && draft.original !== textOf(record);
  let isSaving = false;

  function close() {
    kept.drop();
    refresh();
  }

  async function save() {
    if (isSaving) return;
    isSaving = true;
    const { text } = draft;
    const outcome = await post("write", { id: record.id, text, expected_revision: record.revision }).finally(() => (isSaving = false));
    if (outcome.written) {
      saved(outcome, "Saved. The earlier text is in the history.");
      if (draft.text === text) kept.drop();
      else draft.revision = outcome.record.revision; // the user has typed on
    } else toast("Not saved: the memory has changed meanwhile.");
    refresh();
  }

  const area = h("textarea", {
    "aria-label": "Text of the memory",
    "data-focus": true,
    "data-key": "editor",
    oninput: () => Object.assign(draft, { text: area.value, isChanged: area.value !== draft.original }),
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
