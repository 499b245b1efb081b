// One session as a conversation, from its start.

import { toast } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { markdown } from "../markdown.js";
import { chip, clientTag, doubtChips, empty, fileLink, heading, pager } from "../parts.js";
import { to, toMemory } from "../route.js";
import { moment } from "../words.js";

export default async function session(params, signal) {
  const { turns, resume, earlier, later } = await get("session", params, signal);
  const neighbour = (label, other) =>
    h("a.button", { href: other && to("session", { client: other.client, session: other.session }), title: other?.title, "data-key": label }, label);
  return [
    heading(
      "Session",
      h("span.meta", clientTag(params.client), h("span.path", params.session)),
      neighbour("Earlier session", earlier),
      neighbour("Later session", later),
      h("a.button", { href: to("told", { session: params.session }) }, "What was it told?"),
    ),
    resume && resuming(resume),
    turns.total
      ? h("ol.conversation", turns.rows.map(turn))
      : empty("Nothing of this session is remembered", "A turn is stored when it ends, unless a rule or a private mark keeps it out."),
    pager(turns, params.offset),
  ];
}

function resuming(command) {
  const copy = () => navigator.clipboard.writeText(command).then(() => toast("Copied."));
  return h("div.tools.resume", h("span.faint", "To resume it, run this in its folder:"), h("code", command), h("button", { onclick: copy }, "Copy"));
}

function turn({ row, asked, said }) {
  const isTurn = asked.length > 0;
  // A plan is long, and would break up the exchange.
  const answer = row.kind === "plan" ? h("details", h("summary", row.title), markdown(said)) : markdown(said);
  return h(
    "li",
    isTurn && h("div.asked", markdown(asked)),
    h(
      "div.panel",
      h("div.meta", !isTurn && chip(row.kind, "kind"), h("a", { href: toMemory(row), "data-row": true }, moment(row.created_at)), doubtChips(row), row.files.map(fileLink)),
      said.length ? answer : h("p.faint", "It got no answer."),
    ),
  );
}
