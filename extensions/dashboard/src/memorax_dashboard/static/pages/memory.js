// One memory: its text, source, links, uses and history.

import { change, forget, judge } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { beginEdit, editor, isEditing } from "../editor.js";
import { chip, clientTag, remarkChip, when } from "../parts.js";
import { to, toMemory } from "../route.js";
import { count, moment, spaced } from "../words.js";

const ENDINGS = {
  forgotten: "This memory is forgotten. Search and recall leave it out.",
  superseded: "A newer memory has replaced this one.",
  archived: "This memory is archived. Search and recall leave it out.",
};

export default async function memory({ id }, signal) {
  const { record, title, remarks, links, uses } = await get("memory", { id }, signal);
  const { notes, status } = record;
  const restore = () => change("restore", { ids: [record.id] }, "Restored.");
  return [
    h(
      "header.heading",
      h(
        "div",
        h("h1", title),
        h("div.meta", chip(record.kind, "kind"), notes.pinned && chip("pinned", "good"), notes.wrong && remarkChip("marked wrong"), remarks.map(remarkChip)),
      ),
      status !== "forgotten" && tools(record),
    ),
    status !== "active" && h("div.notice", h("span", ENDINGS[status]), h("button", { onclick: restore }, "Restore")),
    h(
      "div.split",
      h("div", text(record, title), history(record), usesOf(uses)),
      h("div", source(record), linksOf(record, links)),
    ),
  ];
}

function tools(record) {
  const { id, notes } = record;
  const button = (name, shortcut, label, onclick) => h(name, { onclick, "data-shortcut": shortcut, "data-key": shortcut }, label);
  return h(
    "div.tools",
    !notes.document_of && button("button", "e", "Edit", () => beginEdit(record)),
    notes.pinned
      ? button("button", "p", "Unpin", () => judge(id, "unpin", "Unpinned."))
      : button("button", "p", "Pin", () => judge(id, "pin", "Pinned. It comes before others that answer as well.")),
    button("button.danger", "f", "Forget", () => forget(id)),
  );
}

function text(record, title) {
  const body = record.text.startsWith(`${title}\n`) ? record.text.slice(title.length).replace(/^\n+/, "") : record.text;
  return h(
    "article.panel",
    record.user && [h("h2.caption", "Asked"), h("p.text", record.user), h("h2.caption", "Answered")],
    isEditing(record) ? editor(record) : h("p.text", body || record.text || record.assistant),
  );
}

function history({ history: earlier, revision }) {
  const entry = (old) => h("li.row", h("details", h("summary", `Until ${moment(old.replaced_at)}`), h("p.text", [old.user, old.text].filter(Boolean).join("\n\n"))));
  return h(
    "section",
    h("h2.caption", `History · version ${revision}`),
    earlier.length ? h("ol.list", earlier.toReversed().map(entry)) : h("p.faint", "Its text has never changed."),
  );
}

function usesOf({ rows, total }) {
  const entry = (use) =>
    h(
      "li.row",
      h("a", { href: to("told", { session: use.session }) }, use.prompt || "A prompt whose text was not kept"),
      h("div.meta", clientTag(use.client), when(use.at)),
    );
  return h(
    "section",
    h("h2.caption", total ? `Told to ${count(total, "prompt")}` : "Told to"),
    total ? h("ol.list", rows.map(entry)) : h("p.faint", "No prompt, as far back as the trace goes."),
  );
}

function source({ id, scope, created_at: made, source: { client, session, branch, commit, author }, data }) {
  const said = (value) => [value].flat().map((part) => (typeof part === "string" ? part : JSON.stringify(part))).join(", ");
  const facts = [
    ["Made", moment(made)],
    ["Client", clientTag(client)],
    ["Session", session && h("a.path", { href: to("session", { client, session }) }, session)],
    ["Branch", branch],
    ["Commit", commit && h("span.path", commit.slice(0, 10))],
    ["Shared by", author],
    ["Holds in", scope === "user" && "every project"],
    ...Object.entries(data).slice(0, 20).map(([key, value]) => [spaced(key), said(value).slice(0, 200)]),
    ["Id", h("span.path", id)],
  ];
  const rows = facts.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]);
  return h("section.panel", h("h2.caption", "Source"), h("dl.facts", rows));
}

function linksOf({ id }, { rows, total }) {
  const entry = ({ kind, target, title, relation, is_incoming: isIncoming }) =>
    h(
      "li",
      h("span.faint", isIncoming ? `← ${spaced(relation)} this` : `${spaced(relation)} →`),
      kind === "memory" ? h("a", { href: toMemory({ id: target }) }, title) : h("a.path", { href: to("links", { kind, target }) }, title),
    );
  return h(
    "section.panel",
    h("h2.caption", "Links"),
    total
      ? [h("ul.linked", rows.map(entry)), h("a.button", { href: to("links", { kind: "memory", target: id }) }, total > rows.length ? `Picture of all ${total}` : "Show as a picture")]
      : h("p.faint", "It is linked with no memory, file or symbol."),
  );
}
