// Search as you type. Without a query, the newest memories.

import { get } from "../api.js";
import { fill, h, svg } from "../dom.js";
import { stepRow } from "../keys.js";
import { empty, heading, memoryRow, optionsOf, pager } from "../parts.js";
import { loadProjects, projectName, projectOf } from "../projects.js";
import { note, route, to } from "../route.js";
import { memories } from "../words.js";

const PAUSE_MILLISECONDS = 120;
const MARKED_WORDS = 30;
const PERIODS = [["", "Any time"], ["1", "Last day"], ["7", "Last week"], ["30", "Last month"], ["365", "Last year"]];
const STATUSES = [["", "Active"], ["superseded", "Superseded"], ["archived", "Archived"], ["forgotten", "Forgotten"]];
const COMMON = /^(does|from|have|should|that|this|were|what|when|where|which|with)$/i;
const SIGNALS = {
  words: "Shares words",
  request: "Request or title matches",
  paths: "File names match",
  meaning: "Close in meaning",
  neighbours: "Nearby turns match",
  session: "Best match in its session",
  length: "Length",
  date: "From the date named",
  passage: "One passage fits",
  exact: "Exact spelling",
  link: "Linked to a better result",
  newer: "Newer than a similar result",
  pinned: "Pinned",
  useful: "Marked useful",
  wrong: "Marked wrong",
  stale: "Stale",
  echo: "Repeats another memory",
};

export default async function search(params, signal) {
  const results = h("div.results");
  const select = (name, label, options) => h("select", { name, "aria-label": label }, optionsOf(options, params[name]));
  const facet = (name, all, values) => [["", all], ...[...new Set([...values, params[name]])].filter(Boolean).sort().map((v) => [v, v])];
  const kind = select("kind", "Kind", facet("kind", "Any kind", []));
  const client = select("client", "Client", facet("client", "Any client", []));
  // Not an input, which would join the lines of a pasted stack trace.
  const query = h("textarea.query", {
    name: "q",
    rows: 1,
    role: "searchbox",
    placeholder: "A question, name, error or path",
    autocomplete: "off",
    "aria-label": "Search memories",
    "data-shortcut": "/",
    "data-focus": true,
    "data-key": "query",
    onkeydown(event) {
      const isAtEnd = !query.value.includes("\n", query.selectionEnd);
      if (event.isComposing || event.shiftKey || !(event.key === "Enter" || (event.key === "ArrowDown" && isAtEnd))) return;
      event.preventDefault();
      stepRow(1);
    },
  });
  const whenBrowsing = h("span.filters", select("status", "Status", STATUSES));
  const whenSearching = h(
    "span.filters",
    select("days", "Period", PERIODS),
    h("input", { name: "file", value: params.file, placeholder: "File or folder", "aria-label": "File or folder" }),
    h("label", h("input", { name: "everywhere", type: "checkbox", checked: Boolean(params.everywhere) }), "All projects"),
  );
  const form = h("form", { role: "search", oninput, onsubmit: (e) => e.preventDefault() }, query, h("div.filters", kind, client, whenBrowsing, whenSearching));

  let timer;
  let asking = new AbortController();
  signal.addEventListener("abort", () => clearTimeout(timer));

  function oninput() {
    note({ everywhere: "", offset: "", ...Object.fromEntries(new FormData(form)) });
    clearTimeout(timer);
    timer = setTimeout(load, PAUSE_MILLISECONDS);
  }

  async function load() {
    asking.abort();
    asking = new AbortController();
    const now = route().params;
    const isSearch = Boolean(now.q?.trim());
    whenSearching.hidden = !isSearch;
    whenBrowsing.hidden = isSearch;
    results.setAttribute("aria-busy", "true");
    const either = AbortSignal.any([signal, asking.signal]);
    const [found] = await Promise.all([get(isSearch ? "search" : "memories", now, either), now.everywhere && loadProjects(either)]);
    fill(results, isSearch ? ranked(found, now) : newest(found, now)).removeAttribute("aria-busy");
  }

  await load();
  query.value = route().params.q ?? "";
  if (query.value !== (params.q ?? "")) load(); // typed into the page that this one replaces
  get("activity", { days: 1 }, signal).then(({ kinds, clients }) => {
    fill(kind, optionsOf(facet("kind", "Any kind", Object.keys(kinds)), kind.value));
    fill(client, optionsOf(facet("client", "Any client", Object.keys(clients)), client.value));
  });
  const add = h("a.button", { href: to("add"), "data-shortcut": "n" }, "Add a fact or note");
  return [heading("Search", "Everything that your agents remember of this project.", add), form, results];
}

function newest(found, { kind, client, status, offset }) {
  if (!found.total && (kind || client || status)) return empty("No memory passes these filters", "Loosen one of them.");
  if (!found.total) {
    return empty(
      "Nothing is remembered here yet",
      ["Work with a connected agent and its turns appear here. To bring in the past, run ", h("code", "memorax import --git")],
      [" or ", h("code", "memorax import --client ID"), "."],
    );
  }
  return [
    h("p.caption", { role: "status" }, `${memories(found.total)}, newest first`),
    h("ol.list", found.rows.map((row) => memoryRow(row))),
    pager(found, offset),
  ];
}

function ranked(found, { q, offset, everywhere }) {
  if (!found.total) return empty("Nothing matches", "Try other words, loosen the filters, or search all projects.");
  const mark = marker(q);
  const projectIn = ({ scope }) => everywhere && scope !== "user" && projectOf(scope) && projectName(projectOf(scope));
  return [
    h("p.caption", { role: "status" }, "Best matches first"),
    h("ol.list", found.rows.map((row) => memoryRow(row, { mark, project: projectIn(row), extra: reasons(row) }))),
    pager(found, offset, { isOpen: true }),
  ];
}

function marker(query) {
  const words = [...new Set(query.match(/[\p{L}\p{N}_]{4,80}/gu))].filter((word) => !COMMON.test(word)).slice(0, MARKED_WORDS);
  if (!words.length) return (text) => text;
  const pattern = new RegExp(`(${words.sort((a, b) => b.length - a.length).join("|")})`, "iu");
  return (text) => text.split(pattern).map((part, n) => (n % 2 ? h("mark", part) : part));
}

function reasons({ score, signals }) {
  const shares = Object.entries(signals).filter(([, share]) => Math.abs(share) >= 0.005).sort((a, b) => b[1] - a[1]);
  const most = Math.max(...shares.map(([, share]) => Math.abs(share)));
  const label = (name) => SIGNALS[name] ?? name;
  // The session's share mostly repeats the memory's own, so it would head every summary.
  const best = shares.filter(([name, share]) => share > 0 && name !== "session").slice(0, 2).map(([name]) => label(name).toLowerCase());
  const line = ([name, share]) => [
    h("span", label(name)),
    svg(
      share < 0 ? "svg.bar.against" : "svg.bar",
      { "aria-hidden": "true" },
      svg("rect", { width: `${(100 * Math.abs(share)) / most}%`, height: "100%", rx: 3 }),
    ),
    h("span.number", `${share < 0 ? "−" : "+"}${Math.abs(share).toFixed(2)}`),
  ];
  return h(
    "details.reasons",
    h("summary", "Why this rank", best.length && `: ${best.join(", ")}`),
    h("div.shares", shares.map(line), h("strong", "Score"), h("span"), h("strong.number", score.toFixed(2))),
  );
}
