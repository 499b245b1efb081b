// The sessions of all clients, on one timeline.

import { get } from "../api.js";
import { h, svg } from "../dom.js";
import { withCode } from "../markdown.js";
import { clientTag, doubtChips, empty, heading, pager, tone } from "../parts.js";
import { to } from "../route.js";
import { clock, longDay, memories, moment } from "../words.js";

const addressOf = ({ first }) => to("session", { client: first.client, session: first.session });

export default async function sessions({ offset }, signal) {
  const found = await get("sessions", { offset }, signal);
  const top = heading("Sessions", "What each agent worked on, across clients.");
  if (!found.rows.length) {
    return [top, empty("No sessions yet", "A session appears once its first turn has ended. Activity shows which clients are connected.")];
  }
  const days = Map.groupBy(found.rows, (each) => longDay(each.last_at));
  return [
    top,
    lanes(found.rows),
    [...days].map(([day, held]) => h("section", h("h2.caption", day), h("ol.list", held.map(row)))),
    pager(found, offset),
  ];
}

function row(session) {
  const { first, last_at: last } = session;
  const began = longDay(first.created_at) === longDay(last) ? clock(first.created_at) : moment(first.created_at);
  return h(
    "li.row",
    h("a.title", { href: addressOf(session), "data-row": true }, withCode(first.title)),
    first.excerpt && h("p.excerpt", withCode(first.excerpt)),
    h("div.meta", clientTag(first.client), h("span", began, began !== clock(last) && ` to ${clock(last)}`), h("span", memories(session.memories)), doubtChips(first)),
  );
}

function lanes(rows) {
  const start = Math.min(...rows.map(({ first }) => Date.parse(first.created_at)));
  const end = Date.parse(rows[0].last_at);
  const place = (time) => `${(100 * (Date.parse(time) - start)) / (end - start || 1)}%`;
  const stroke = (session) =>
    svg(
      "a",
      { href: addressOf(session), tabindex: -1 },
      svg("title", session.first.title),
      svg("line.span", { x1: place(session.first.created_at), x2: place(session.last_at), y1: "50%", y2: "50%" }),
    );
  const lane = ([client, held]) => [
    clientTag(client, client || "no client"),
    svg(`svg.${tone(client)}`, svg("line.track", { x1: 0, x2: "100%", y1: "50%", y2: "50%" }), held.map(stroke)),
  ];
  return h(
    "figure.panel.lanes",
    { "aria-label": "The sessions below, by client and time" },
    [...Map.groupBy(rows, ({ first }) => first.client)].map(lane),
    h("span"),
    h("div.axis", h("span", moment(start)), h("span", moment(end))),
  );
}
