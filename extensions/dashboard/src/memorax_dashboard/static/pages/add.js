// Writing a new fact or note.

import { saved } from "../actions.js";
import { post } from "../api.js";
import { h } from "../dom.js";
import { draftForm } from "../drafts.js";
import { heading } from "../parts.js";
import { toMemory } from "../route.js";

export default function add() {
  const fact = draftForm(
    "form.editor",
    "fact",
    (values) => save("add", values),
    h("textarea.short", { name: "text", required: true, placeholder: "One thing that holds, in a sentence or two", "aria-label": "Fact", "data-focus": true }),
    h("div.tools", h("button.primary", "Add fact"), h("label", h("input", { name: "everywhere", type: "checkbox" }), "It holds in every project")),
  );
  const note = draftForm(
    "form.editor",
    "note",
    ({ title, text }) => save("write", { kind: "note", text: `${title.trim()}\n\n${text}` }),
    h("input", { name: "title", required: true, placeholder: "Title", "aria-label": "Title of the note" }),
    h("textarea", { name: "text", placeholder: "Text, in Markdown", "aria-label": "Text of the note" }),
    h("div.tools", h("button.primary", "Add note")),
  );
  return [
    heading("Add a memory", "Agents are told it when a prompt calls for it. Secrets are masked."),
    h("section.panel", h("h2", "A fact"), fact),
    h("section.panel", h("h2", "A note"), note),
  ];
}

async function save(name, body) {
  const outcome = await post(name, body);
  saved(outcome, "Added.");
  location.hash = toMemory(outcome.record);
}
