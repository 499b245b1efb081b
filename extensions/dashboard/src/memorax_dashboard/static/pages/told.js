// Each prompt, command and start with what was injected, as it happens.

import { markWrong, unmarkWrong } from "../actions.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { withCode } from "../markdown.js";
import { chip, clientTag, doubtChips, empty, heading, when } from "../parts.js";
import { loadProjects, projectOf } from "../projects.js";
import { here, to, toMemory } from "../route.js";
import { ago, spaced } from "../words.js";

const POLL_MILLISECONDS = 2000;
const SILENCES = {
  nothing_fits: "No memory fitted well enough.",
  no_subject: "The prompt named no subject.",
  already_shown: "What fits is in this context already.",
  context_full: "This context has had its share of memories.",
};
// The label of each occasion, and its title where the trace has no words.
const OCCASIONS = {
  prompt: ["prompt", "A prompt whose text was not kept"],
  command: ["failed command", "A command whose text was not kept"],
  file: ["file opened", "A file whose name was not kept"],
  start: ["brief", "A session began"],
  subagent: ["brief", "A subagent began"],
};
const SEQUELS = { opened: ["opened", "good"], worked: ["the next command worked", "good"], failed: ["the next command failed", "warn"] };
const MODES = {
  off: "Memory is off in this project: no turn is stored, and agents are told nothing.",
  "capture-only": "This project only captures: turns are stored, but agents are told nothing.",
};

export default async function told({ scope, session, before }, signal) {
  const list = h("ol.list");
  const rest = h("div");
  const rule = h("div.notice");
  const live = !before && h("span.live", "Live");
  let drawn = new Map();

  async function load() {
    const [{ moments, more }] = await Promise.all([get("told", { session, before }, signal), loadProjects(signal)]);
    const closed = MODES[projectOf(scope)?.mode];
    if (rule.dataset.says !== String(closed)) fill(rule, h("span", closed, " See ", h("code", "memorax rules"), ".")).dataset.says = closed;
    rule.hidden = !closed;
    // Rows that stay the same are not touched, so that they stay open and keep focus and selection.
    drawn = new Map(moments.map((each) => [JSON.stringify(each), each]).map(([key, each]) => [key, drawn.get(key) ?? row(each)]));
    const rows = [...drawn.values()];
    for (const old of [...list.children]) if (!rows.includes(old)) old.remove();
    rows.forEach((each, n) => list.children[n] !== each && list.insertBefore(each, list.children[n] ?? null));
    for (const time of list.querySelectorAll("time")) time.textContent = ago(time.dateTime);
    const last = moments.at(-1)?.event.at;
    const state = `${last} ${more} ${closed}`;
    if (rest.dataset.state !== state) fill(rest, last ? steps(last, more, before) : !closed && nothing()).dataset.state = state;
  }

  async function poll() {
    if (signal.aborted) return;
    try {
      // A hidden tab must not keep the backend from going idle.
      if (!document.hidden) await load();
    } catch (error) {
      live.remove();
      throw error;
    }
    setTimeout(poll, POLL_MILLISECONDS);
  }

  await load();
  if (live) setTimeout(poll, POLL_MILLISECONDS);
  const about = session ? "All that one session was told." : "Each prompt, failed command and start, and what MemoraX added to it.";
  return [heading("What was my agent told?", about, session && h("a.button", { href: to("told") }, "All sessions"), live), rule, list, rest];
}

const nothing = () =>
  empty("No prompts yet", "Send one to a connected agent and watch it arrive here. Nothing is recorded while ", h("code", "trace.enabled"), " is false.");

const steps = (last, more, before) =>
  (more || before) &&
  h(
    "nav.pager",
    h("a.button", { href: Boolean(before) && here({ before: "" }) }, "Latest"),
    h("a.button", { href: more && here({ before: last }) }, "Older"),
  );

function row({ occasion, event, notes, items }) {
  const [label, unnamed] = OCCASIONS[occasion];
  const words = occasion === "prompt" ? withCode(event.prompt) : h("code", event.prompt);
  const listOf = (some) => some.length && h("ul.items", some.map((each) => item(each, event.at)));
  // Folded, since every session gets much the same brief.
  const noted = listOf(items.filter(({ role }) => role === "note"));
  const titles = `${occasion === "prompt" ? "Also told" : "Told"}: ${notes.join("; ")}`;
  return h(
    "li.row",
    h(event.prompt || label === "brief" ? "p.title" : "p.title.faint", { tabindex: -1, "data-row": true }, event.prompt ? words : unnamed),
    h(
      "div.meta",
      chip(label, "kind"),
      clientTag(event.client),
      when(event.at),
      event.session && h("a", { href: to("session", { client: event.client, session: event.session }) }, "session"),
      event.outcome === "silent" && [chip("recalled nothing"), h("span", SILENCES[event.detail] ?? spaced(event.detail))],
    ),
    listOf(items.filter(({ role }) => role !== "note")),
    notes.length && (noted ? h("details", h("summary", titles), noted) : h("p.meta", titles)),
    event.context && h("details", h("summary", "The exact text"), h("pre", event.context)),
  );
}

function item({ role, row: told, sequel }, at) {
  const isWrong = told.doubts.includes("marked wrong");
  const onclick = () => (isWrong ? unmarkWrong : markWrong)(told);
  return h(
    "li",
    h(
      "div",
      h("a", { href: toMemory(told) }, withCode(told.title)),
      told.excerpt && h("p.excerpt", withCode(told.excerpt)),
      h(
        "div.meta",
        chip(role === "note" ? told.kind : role, role === "pointer" ? "plain" : "good"),
        sequel ? chip(...SEQUELS[sequel]) : role === "pointer" && h("span", "not opened"),
        when(told.created_at),
        told.scope === "user" && chip("global"),
        doubtChips(told),
      ),
    ),
    told.status === "active" && h(isWrong ? "button" : "button.danger", { onclick, "data-key": `${at} ${told.id}` }, isWrong ? "Not wrong" : "Wrong"),
  );
}
