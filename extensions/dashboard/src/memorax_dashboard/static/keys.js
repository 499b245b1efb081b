// Shortcuts. An element with data-shortcut is pressed, or focused, by that key.

import { byId } from "./dom.js";

export function stepRow(by) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const at = rows.indexOf(document.activeElement);
  rows[at < 0 ? 0 : at + by]?.focus();
}

/** The second click, or a held key, would land on the button that has moved into the first one's place. */
export function stopRepeat(event) {
  const isRepeat = event.type === "click" ? event.detail > 1 : event.repeat && event.key === "Enter";
  if (!isRepeat || !event.target.closest("main button, #toast button")) return;
  event.preventDefault();
  event.stopPropagation();
}

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || byId("keys").open) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const isOnRow = event.target.matches("[data-row]");
  const step = { j: 1, k: -1, ...(isOnRow && { ArrowDown: 1, ArrowUp: -1 }) }[event.key];
  // The last, so that a page's own element comes before the side bar's.
  const target = [...document.querySelectorAll("[data-shortcut]")].findLast((element) =>
    element.dataset.shortcut.split(" ").includes(event.key),
  );
  // A page that is being replaced takes no decisions: the key may be meant for the editor to come.
  const isOutdated = target?.matches("main[aria-busy] button");
  if (step) stepRow(step);
  else if (!target || event.repeat || isOutdated) return;
  else if (target.matches("input, textarea")) target.focus();
  else target.click();
  event.preventDefault();
}
