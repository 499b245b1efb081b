// The commands that failed, what that cost, and whether telling agents has helped.

import { get } from "../api.js";
import { h } from "../dom.js";
import { withCode } from "../markdown.js";
import { chip, empty, heading, pager, when } from "../parts.js";
import { toMemory } from "../route.js";
import { upkeep } from "../upkeep.js";
import { count } from "../words.js";

export default async function lessons({ offset }, signal) {
  const found = await get("lessons", { offset }, signal);
  return [
    heading("Lessons", "Commands that failed and what got past them, the costliest first."),
    found.total
      ? h("ol.list", found.rows.map(row))
      : empty("No lessons yet", "One appears when a command fails and the agent finds a way past it."),
    pager(found, offset),
  ];
}

function row(lesson) {
  const { text, failures, sessions, last_at: last, strength, of_machine: isForeign } = lesson;
  const [first, ...rest] = text.split("\n");
  return h(
    "li.row",
    h("a.title", { href: !isForeign && toMemory(lesson), "data-row": !isForeign }, withCode(first)),
    rest.map((line) => h("p.excerpt", withCode(line))),
    h(
      "div.meta",
      h("strong", `${count(failures, "failure")} in ${count(sessions, "session")}`),
      h("span", "last ", when(last)),
      isForeign ? chip("from other projects") : effect(lesson),
      strength < 1 && chip("in doubt", "warn"),
    ),
    !isForeign && upkeep(lesson),
  );
}

function effect({ told, first_told_at: first, failures_since: since }) {
  if (!told) return chip("not told yet");
  return [
    h("span", `told ${count(told, "time")}, first `, when(first)),
    since ? chip(`still recurs: ${count(since, "failure")} since`, "warn") : chip("no failure since", "good"),
  ];
}
