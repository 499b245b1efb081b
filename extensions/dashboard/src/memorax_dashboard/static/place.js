// Where the user is on a page, kept through a redraw and for the Back button.

const places = new Map();
let entry;

history.scrollRestoration = "manual";

const focusable = (main) => [...main.querySelectorAll("[data-key], a[href]")];
const nameOf = (element) => element.dataset?.key ?? element.getAttribute("href");
const folds = (main) => [...main.querySelectorAll("details")];

/** Replace the page by `draw`. One that is new to the browser's history begins at the top. */
export function keepingPlace(main, draw) {
  const { activeElement: active } = document;
  const left = {
    top: scrollY,
    focused: main.contains(active) && nameOf(active),
    selection: [active.selectionStart, active.selectionEnd],
    unfolded: folds(main).map((each) => each.open),
  };
  places.set(entry, left);
  if (!history.state) history.replaceState(crypto.randomUUID(), "");
  const isReturn = entry !== history.state && places.has(history.state);
  const place = places.get((entry = history.state));

  draw();

  if (place?.unfolded.length === folds(main).length) folds(main).forEach((each, n) => (each.open = place.unfolded[n]));
  // A pager's button keeps the focus from one page to the next.
  const name = (place ?? left).focused;
  const kept = name && focusable(main).find((each) => nameOf(each) === name && (place || each.dataset.key));
  const asked = main.querySelector("[data-focus]");
  const isTyping = kept && kept.matches("input, textarea") && !asked?.matches("a");
  const wanted = ((isReturn || isTyping) && kept) || asked || kept || main;
  wanted.focus({ preventScroll: true });
  if (wanted === kept && place?.selection[0] != null) kept.setSelectionRange(...place.selection);
  scrollTo(0, place?.top ?? 0);
  if (wanted === asked && !isReturn) asked.scrollIntoView({ block: "nearest" });
}
