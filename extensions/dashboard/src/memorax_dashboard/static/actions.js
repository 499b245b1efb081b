// Changing memories, with a message and a way back.

import { post } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { refresh, route } from "./route.js";

const TOAST_MILLISECONDS = 12_000;
const underWay = new Set();
let timer;

export function toast(message, undo) {
  const { scope } = route().params;
  const dismiss = () => fill(byId("toast"));
  const takeBack = async () => {
    dismiss();
    await undo((name, body) => post(name, body, scope));
    toast("Undone.");
    refresh();
  };
  const button = undo && h("button", { onclick: takeBack, "data-shortcut": "u" }, "Undo");
  fill(byId("toast"), h("div", h("span", message), button));
  clearTimeout(timer);
  timer = setTimeout(dismiss, TOAST_MILLISECONDS);
}

/** Tell of a saved text, and never in silence if it is not the one that was typed. */
export const saved = ({ is_masked: isMasked }, message) =>
  toast(isMasked ? `${message} Part of it looked secret or private, and was masked.` : message);

/** `undo` is given a `post` for the project of this change, which the user may have left. */
export async function change(name, body, message, undo) {
  const key = JSON.stringify([name, body]);
  if (underWay.has(key)) return;
  underWay.add(key);
  try {
    if (!(await post(name, body)).written) throw new Error("Not changed: the memory is forgotten.");
    toast(message, undo);
  } finally {
    underWay.delete(key);
    refresh(); // after a refusal too, which often means that the page was out of date
  }
}

export const restoring = (id) => (send) => send("restore", { ids: [id] });
export const forget = (id) => change("forget", { ids: [id] }, "Forgotten.", restoring(id));
export const judge = (id, verdict, message) => change("judge", { id, verdict }, message);
export const unmarkWrong = ({ id }) => judge(id, "not-wrong", "Agents may be told it again.");
export const markWrong = (memory) =>
  change("judge", { id: memory.id, verdict: "wrong" }, `Marked wrong. ${noLongerTold(memory)}`, (send) => send("judge", { id: memory.id, verdict: "not-wrong" }));
export const retire = (memory) => change("forget", { ids: [memory.id] }, `Retired. ${noLongerTold(memory)}`, restoring(memory.id));

const noLongerTold = ({ scope }) => `Agents are no longer told it${scope === "user" ? ", in any project" : ""}.`;
