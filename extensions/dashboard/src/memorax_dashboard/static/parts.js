// Pieces that several pages use.

import { h } from "./dom.js";
import { withCode } from "./markdown.js";
import { here, to, toMemory } from "./route.js";
import { ago, moment } from "./words.js";

const TONES = 7;
const tones = new Map();

/** The class that gives a client its colour: by its name, or the next that is free. */
export function tone(client) {
  if (!client) return "tone-none";
  if (!tones.has(client)) {
    // With this factor, the clients that ship with MemoraX all differ.
    const own = [...client].reduce((hash, letter) => (hash * 3154 + letter.codePointAt(0)) % 65521, 0);
    const choices = Array.from({ length: TONES }, (_, n) => (own + n) % TONES);
    tones.set(client, choices.find((n) => ![...tones.values()].includes(n)) ?? choices[0]);
  }
  return `tone-${tones.get(client)}`;
}

export const clientTag = (client, name = client) => name && h(`span.client.${tone(client)}`, name);
export const when = (time) => h("time", { datetime: time, title: moment(time) }, ago(time));
export const chip = (text, look = "plain") => text && h(`span.chip.${look}`, text);
export const remarkChip = (remark) => chip(remark, remark.startsWith("stale:") ? "warn" : "plain");
export const doubtChips = ({ doubts, status = "active" }) => [status !== "active" && chip(status, "warn"), doubts.map((doubt) => chip(doubt, "bad"))];
export const fileLink = (path) => h("a.path", { href: to("links", { kind: "file", target: path }) }, path);
export const empty = (title, ...advice) => h("div.empty", h("h3", title), h("p", advice));

export const heading = (title, about, ...tools) =>
  h("header.heading", h("div", h("h1", title), about && h("p", about)), h("div.tools", tools));

/** `options` are pairs of value and label. */
export const optionsOf = (options, chosen = "") =>
  options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));

/** `mark` may turn a text into nodes, to show what matched. */
export function memoryRow(row, { mark, project, extra } = {}) {
  return h(
    "li.row",
    h("a.title", { href: toMemory(row), "data-row": true }, withCode(row.title, mark)),
    row.excerpt && h("p.excerpt", withCode(row.excerpt, mark)),
    h(
      "div.meta",
      chip(row.kind, "kind"),
      doubtChips(row),
      project && h("strong.project", project),
      clientTag(row.client),
      when(row.created_at),
      row.scope === "user" && chip("global"),
      row.files.map(fileLink),
      row.remarks.map(remarkChip),
    ),
    extra,
  );
}

/** Links to the neighbouring pages. With `isOpen`, the total only tells whether more follow. */
export function pager({ rows, total, size }, offset = 0, { name = "offset", isOpen = false } = {}) {
  const start = Number(offset);
  if (!start && total <= size) return null;
  const step = (label, next, exists) =>
    h("a.button", { href: exists && here({ [name]: next }), "data-key": `${name} ${label}` }, label);
  const span = rows.length ? `${(start + 1).toLocaleString()}–${(start + rows.length).toLocaleString()}` : "0";
  return h(
    "nav.pager",
    { "aria-label": "Pages of this list" },
    step("Previous", Math.max(start - size, 0), start > 0),
    h("span", span, !isOpen && ` of ${total.toLocaleString()}`),
    step("Next", start + size, start + size < total),
  );
}
