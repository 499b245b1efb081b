// The memories of one session.

import { get } from "../api.js";
import { h } from "../dom.js";
import { clientTag, empty, heading, memoryRow, pager } from "../parts.js";
import { to } from "../route.js";
import { memories } from "../words.js";

export default async function session(params, signal) {
  const found = await get("memories", params, signal);
  return [
    heading(
      "Session",
      h("span.meta", clientTag(params.client), h("span.path", params.session)),
      h("a.button", { href: to("told", { session: params.session }) }, "What was it told?"),
    ),
    found.total
      ? [h("p.caption", `${memories(found.total)}, newest first`), h("ol.list", found.rows.map((row) => memoryRow(row)))]
      : empty("Nothing of this session is remembered", "A turn is stored when it ends, unless a rule or a private mark keeps it out."),
    pager(found, params.offset),
  ];
}
