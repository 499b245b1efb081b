// Preferences and procedures.

import { get } from "../api.js";
import { h } from "../dom.js";
import { empty, heading, memoryRow, pager } from "../parts.js";
import { upkeep } from "../upkeep.js";

export default async function personal(params, signal) {
  const [preferences, procedures] = await Promise.all(
    ["preference", "procedure"].map((kind) => get("personal", { kind, offset: params[kind] }, signal)),
  );
  const section = (title, kind, found, ...advice) =>
    h(
      "section",
      h("h2", title),
      found.total
        ? h("ol.list", found.rows.map((row) => memoryRow(row, { extra: upkeep(row) })))
        : empty(`No ${kind}s yet`, advice),
      pager(found, params[kind], { name: kind }),
    );
  return [
    heading("Preferences", "Each session begins with your preferences. A procedure is told when a prompt fits it."),
    section("Preferences", "preference", preferences, "Begin a line of any prompt with ", h("code", "remember:"), " to add one."),
    section(
      "Procedures",
      "procedure",
      procedures,
      ["Save the steps of a recurring task as a Markdown file in ", h("code", ".repo_memory/procedure-memory/"), ", and have git ignore it. "],
      ["If it does not appear, ", h("code", "memorax procedures"), " says why."],
    ),
  ];
}
