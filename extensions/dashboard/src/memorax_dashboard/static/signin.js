// The way back in, once the backend has gone or has signed this browser out.

import { byId } from "./dom.js";
import { openWithDrafts } from "./drafts.js";

const LINK = /http:\/\/127\.0\.0\.1:\d+\/sign-in\/[\w-]+/;

export function showGone(cause) {
  byId("gone-cause").textContent = cause;
  byId("gone").hidden = false;
}

export const hideGone = () => (byId("gone").hidden = true);

export function signInAgain(event) {
  event.preventDefault();
  const [link] = byId("gone-link").value.match(LINK) ?? [];
  if (!link) return showGone("That is no sign-in link.");
  openWithDrafts(link);
  byId("gone-form").reset();
  showGone("Go on in the new tab, and close this one. Did the link fail?");
}
