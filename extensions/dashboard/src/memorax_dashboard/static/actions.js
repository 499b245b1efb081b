// Changing memories, with a message and a way back.

import { post } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { refresh, route } from "./route.js";

const TOAST_MILLISECONDS = 12_000;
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

/** `undo` is given a `post` for the project of this change, which the user may have left. */
export async function change(name, body, message, undo) {
  await post(name, body);
  toast(message, undo);
  refresh();
}

export const restoring = (id) => (send) => send("restore", { ids: [id] });
export const forget = (id) => change("forget", { ids: [id] }, "Forgotten.", restoring(id));
export const judge = (id, verdict, message) => change("judge", { id, verdict }, message);
