// Memories that conflict or have gone stale, each with the ways to settle it.

import { change, forget, judge, restoring } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { openEditor } from "../editor.js";
import { empty, heading, memoryRow, pager } from "../parts.js";
import { here } from "../route.js";
import { memories } from "../words.js";

export default async function review({ offset, checked }, signal) {
  const [conflicts, stale] = await Promise.all([get("conflicts", { offset }, signal), get("stale", { offset: checked }, signal)]);
  return [
    heading("Review", "Memories that may mislead an agent until you decide."),
    h(
      "section",
      h("h2", "Conflicting"),
      conflicts.total
        ? [h("p.caption", "These say much the same, so one may have overtaken the other."), conflicts.rows.map(pair)]
        : empty("No conflicts", "Two saved facts appear here when one may have overtaken the other."),
      pager(conflicts, offset),
    ),
    h("section", h("h2", "Stale"), staleList(stale, checked)),
  ];
}

// The key is a place, so that after a decision the focus is on the next memory's same button.
const button = (name, label, place, onclick) => h(name, { onclick, "data-key": `${label} ${place}` }, label);

function outcome(kept, other) {
  if (other.scope !== "user") return "The other one is superseded.";
  return kept.scope === "user" ? "The other one is superseded in every project." : "It wins in this project. The global one still holds elsewhere.";
}

function pair([older, newer], place) {
  const keep = (kept, other) => () => change("resolve", { keep: kept.id, other: other.id }, outcome(kept, other), restoring(other.id));
  const both = () => change("resolve", { keep: newer.id, other: older.id, keep_both: true }, "Both stay.");
  return h(
    "div.panel.pair",
    h("ol", memoryRow(older), memoryRow(newer)),
    h(
      "div.tools",
      button("button", "Keep the older", place, keep(older, newer)),
      button("button", "Keep both", place, both),
      button("button", "Keep the newer", place, keep(newer, older)),
    ),
  );
}

function staleRow(row, place) {
  const extra = h(
    "div.tools",
    button("button", "Still true", place, () => judge(row.id, "current", "Tied to the code as it is now.")),
    button("button", "Edit", place, () => openEditor(row)),
    button("button.danger", "Forget", place, () => forget(row.id)),
  );
  return memoryRow(row, { extra });
}

function staleList({ rows, checked, total }, start) {
  const isWhole = !start && checked >= total;
  return [
    rows.length
      ? [h("p.caption", "The code that these speak of has changed or gone."), h("ol.list", rows.map(staleRow))]
      : empty(isWhole ? "Nothing is stale" : "None of these is stale", "A memory appears here when a file or name that it speaks of is gone."),
    !isWhole &&
      h(
        "nav.pager",
        h("a.button", { href: Boolean(start) && here({ checked: "" }) }, "Newest"),
        h("span", `Checked ${checked.toLocaleString()} of ${memories(total)} about code`),
        h("a.button", { href: checked < total && here({ checked }), "data-key": "older" }, "Check older"),
      ),
  ];
}
