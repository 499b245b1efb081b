// Each prompt with what was injected, as it happens.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { chip, clientTag, empty, heading, when } from "../parts.js";
import { here, to, toMemory } from "../route.js";
import { ago, memories, spaced } from "../words.js";

const POLL_MILLISECONDS = 2000;
const SILENCES = {
  nothing_fits: "No memory fitted well enough.",
  no_subject: "The prompt named no subject.",
  already_shown: "What fits is in this context already.",
  context_full: "This context has had its share of memories.",
};

export default async function told({ session, before }, signal) {
  const list = h("ol.list");
  const rest = h("div");
  const live = !before && h("span.live", "Live");

  async function load() {
    const { events, more } = await get("told", { session, before }, signal);
    // Rows that stay are not touched, so that they stay open and keep focus and selection.
    const keys = events.map(keyOf);
    for (const row of [...list.children]) if (!keys.includes(row.dataset.event)) row.remove();
    events.forEach((event, n) => {
      if (list.children[n]?.dataset.event !== keys[n]) list.insertBefore(row(event), list.children[n] ?? null);
    });
    for (const time of list.querySelectorAll("time")) time.textContent = ago(time.dateTime);
    const state = `${keys.at(-1)} ${more}`;
    if (rest.dataset.state !== state) fill(rest, events.length ? steps(events, more, before) : nothing()).dataset.state = state;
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
  const about = session ? "The prompts of one session." : "Each prompt, and what MemoraX added to it.";
  return [heading("What was my agent told?", about, session && h("a.button", { href: to("told") }, "All sessions"), live), list, rest];
}

const keyOf = ({ at, step, session }) => `${at} ${step} ${session}`;

const nothing = () =>
  empty("No prompts yet", "Send one to a connected agent and watch it arrive here. Nothing is recorded while ", h("code", "trace.enabled"), " is false.");

const steps = (events, more, before) =>
  (more || before) &&
  h(
    "nav.pager",
    h("a.button", { href: Boolean(before) && here({ before: "" }) }, "Latest"),
    h("a.button", { href: more && here({ before: events.at(-1).at }) }, "Older"),
  );

function row(event) {
  const isNotes = event.step === "notes";
  const isTold = event.outcome === "injected";
  const title = isNotes ? `Also told: ${event.detail}` : event.prompt || "A prompt whose text was not kept";
  return h(
    "li.row",
    { "data-event": keyOf(event) },
    h(event.prompt ? "p.title" : "p.title.faint", { tabindex: -1, "data-row": true }, title),
    h(
      "div.meta",
      isTold ? chip(isNotes ? "notes" : `recalled ${memories(event.memories.length)}`, "good") : chip("recalled nothing"),
      clientTag(event.client),
      when(event.at),
      event.session && h("a", { href: to("session", { client: event.client, session: event.session }) }, "session"),
      event.memories.map((id) => h("a.path", { href: toMemory({ id }) }, id.slice(0, 8))),
      !isTold && h("span", SILENCES[event.detail] ?? spaced(event.detail)),
    ),
    event.context && h("details", h("summary", "The exact text"), h("pre", event.context)),
  );
}
