// One memory: its text, source, links, uses and history.

import { change, forget, judge, markWrong, unmarkWrong } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { beginEdit, editor, isEditing } from "../editor.js";
import { linkForm, planForm, unlink } from "../forms.js";
import { markdown, withCode } from "../markdown.js";
import { chip, clientTag, doubtChips, remarkChip, when } from "../parts.js";
import { to, toMemory } from "../route.js";
import { count, moment, spaced } from "../words.js";

const ENDINGS = {
  forgotten: "This memory is forgotten. Search and recall leave it out.",
  superseded: "A newer memory has replaced this one.",
  archived: "This memory is archived. Search and recall leave it out.",
};

export default async function memory({ id }, signal) {
  const { record, title, asked, said, doubts, remarks, place, links, uses } = await get("memory", { id }, signal);
  const { notes, status } = record;
  const ending = ENDINGS[status] ?? (doubts.includes("overruled in this project") && "A memory of this project has won over this one. It still holds in the others.");
  const restore = () => change("restore", { ids: [record.id] }, "Restored.");
  return [
    h(
      "header.heading",
      h(
        "div",
        h("h1", withCode(title)),
        h("div.meta", chip(record.kind, "kind"), notes.pinned && chip("pinned", "good"), doubtChips({ doubts }), remarks.map(remarkChip)),
      ),
      status !== "forgotten" && tools(record),
    ),
    ending && h("div.notice", h("span", ending), h("button", { onclick: restore }, "Restore")),
    h(
      "div.split",
      h("div", text(record, asked, said), place?.total > 1 && neighbours(place), history(record), usesOf(uses)),
      h("div", record.kind === "task" && status !== "forgotten" && h("section.panel", h("h2.caption", "Priority and due date"), planForm(record)), source(record), linksOf(record, links)),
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
    notes.wrong ? button("button", "w", "Not wrong", () => unmarkWrong(record)) : button("button.danger", "w", "Wrong", () => markWrong(record)),
    button("button.danger", "f", "Forget", () => forget(id)),
  );
}

function text(record, asked, said) {
  const answer = said.length ? markdown(said) : h("p.faint", "It got no answer.");
  return h(
    "article.panel",
    record.user && [h("h2.caption", "Asked"), markdown(asked), h("h2.caption", "Answered")],
    isEditing(record) ? editor(record) : answer,
  );
}

function neighbours({ number, total, previous, next }) {
  const step = (label, id) => h("a.button", { href: Boolean(id) && toMemory({ id }), "data-key": label }, label);
  return h("nav.pager", { "aria-label": "This session" }, step("Previous", previous), h("span", `${number} of ${total} in its session`), step("Next", next));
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
      h("a", { href: to("told", { session: use.session }) }, use.prompt || (use.outcome === "briefed" ? "The start of a session" : "A prompt whose text was not kept")),
      h("div.meta", clientTag(use.client), when(use.at)),
    );
  return h(
    "section",
    h("h2.caption", total ? `Told ${count(total, "time")}` : "Told"),
    total ? h("ol.list", rows.map(entry)) : h("p.faint", "No prompt has recalled it, as far back as the trace goes."),
  );
}

function source({ id, kind, scope, created_at: made, source: { client, session, branch, commit, author }, data }) {
  const said = (value) => [value].flat().map((part) => (typeof part === "string" ? part : JSON.stringify(part))).join(", ");
  const facts = [
    ["Made", moment(made)],
    ["Client", clientTag(client)],
    ["Session", session && h("a.path", { href: to("session", { client, session }) }, session)],
    ["Branch", branch],
    ["Commit", commit && h("span.path", commit.slice(0, 10))],
    ["Shared by", author],
    ["Holds in", scope === "user" && "every project"],
    // A lesson's data is its evidence, which the page of lessons sums up.
    ...Object.entries(kind === "lesson" ? {} : data).slice(0, 20).map(([key, value]) => [spaced(key), said(value).slice(0, 200)]),
    ["Id", h("span.path", id)],
  ];
  const rows = facts.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]);
  return h("section.panel", h("h2.caption", "Source"), h("dl.facts", rows));
}

function linksOf(record, { rows, total }) {
  const { id, notes, status } = record;
  function entry({ kind, target, title, relation, doubts, is_incoming: isIncoming }) {
    const own = !isIncoming && notes.links.find((link) => link.target === target && link.relation === relation);
    return h(
      "li",
      h("span.faint", isIncoming ? `← ${spaced(relation)} this` : `${spaced(relation)} →`, own && h("button.quiet", { onclick: () => unlink(id, own) }, "Unlink")),
      kind === "memory" ? h("a", { href: toMemory({ id: target }) }, withCode(title)) : h("a.path", { href: to("links", { kind, target }) }, title),
      doubtChips({ doubts }),
    );
  }
  return h(
    "section.panel",
    h("h2.caption", "Links"),
    total
      ? [h("ul.linked", rows.map(entry)), h("a.button", { href: to("links", { kind: "memory", target: id }) }, total > rows.length ? `Picture of all ${total}` : "Show as a picture")]
      : h("p.faint", "It is linked with no memory, file or symbol."),
    status !== "forgotten" && !notes.document_of && [h("h2.caption", "New link"), linkForm(record)],
  );
}
