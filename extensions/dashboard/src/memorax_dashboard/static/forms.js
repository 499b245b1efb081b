// The forms that give a task its priority and date, and a memory its links.

import { change, toast } from "./actions.js";
import { post } from "./api.js";
import { h } from "./dom.js";
import { draftForm } from "./drafts.js";
import { optionsOf } from "./parts.js";
import { refresh } from "./route.js";
import { spaced } from "./words.js";

const PRIORITIES = [["", "No priority"], ["critical", "Critical"], ["high", "High"], ["medium", "Medium"], ["low", "Low"]];
const RELATIONS = ["related_to", "explains", "depends_on", "blocked_by", "subtask_of"];
const TARGETS = [["file", "File"], ["symbol", "Symbol"], ["memory", "Memory"]];

export const planFields = ({ priority, due } = {}) => [
  h("select", { name: "priority", "aria-label": "Priority" }, optionsOf(PRIORITIES, priority)),
  h("input", { name: "due", type: "date", max: "9999-12-31", value: due, "aria-label": "Due date" }),
];

export function planForm({ id, revision, data }) {
  async function send(fields) {
    const { written } = await post("write", { id, data: fields, expected_revision: revision });
    refresh();
    if (!written) throw new Error("Not saved: the task has changed meanwhile. Look at it, and set them again.");
    toast("Saved.");
  }
  return draftForm("form.stack", `plan ${id}`, send, planFields(data), h("button", "Set"));
}

export function linkForm({ id, kind }) {
  // The board reads the last two.
  const relations = RELATIONS.slice(0, kind === "task" ? undefined : -2);
  const send = ({ text, ...link }) => change("write", { id, link: [{ ...link, target: text.trim() }] }, "Linked.");
  return draftForm(
    "form.stack",
    `link ${id}`,
    send,
    h("select", { name: "relation", "aria-label": "Relation" }, optionsOf(relations.map((each) => [each, spaced(each)]))),
    h("select", { name: "kind", "aria-label": "Link to a" }, optionsOf(TARGETS)),
    h("input", { name: "text", required: true, placeholder: "path, path:name or id", "aria-label": "Target of the link" }),
    h("button", "Add link"),
  );
}

export const unlink = (id, link) => change("write", { id, unlink: [link] }, "Unlinked.", (send) => send("write", { id, link: [link] }));
