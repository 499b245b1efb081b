// The frame around the pages. Each page is an async function from parameters to elements.

import { toast } from "./actions.js";
import { Gone, get } from "./api.js";
import { byId, fill, h, svg } from "./dom.js";
import { onKey } from "./keys.js";
import activity from "./pages/activity.js";
import links from "./pages/links.js";
import memory from "./pages/memory.js";
import review from "./pages/review.js";
import search from "./pages/search.js";
import session from "./pages/session.js";
import sessions from "./pages/sessions.js";
import tasks from "./pages/tasks.js";
import told from "./pages/told.js";
import { empty, optionsOf } from "./parts.js";
import { note, route, to } from "./route.js";

const PAGES = new Map(Object.entries({ activity, links, memory, review, search, session, sessions, tasks, told }));
const NAV = [
  ["search", "Search", "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l4.5 4.5"],
  ["sessions", "Sessions", "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17M12 7.5V12l3 2"],
  ["told", "Told", "M4 5h16v11h-9l-4 4v-4H4zM8 9h8M8 12.5h5"],
  ["review", "Review", "M4 4.5h16v15H4zM8 12l3 3 5-6"],
  ["tasks", "Tasks", "M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z"],
  ["links", "Links", "M3 10h5v4H3zM16 4h5v4h-5zM16 16h5v4h-5zM8 12h4M16 6h-4v12h4"],
  ["activity", "Activity", "M3 12h4l3-7 4 14 3-7h4"],
];
const SECTION = { memory: "search", session: "sessions" };
const THEMES = ["auto", "light", "dark"];

let showing = new AbortController();
let shown = "";
let scopes = [];

function projectName({ kind, name, remote, folder }) {
  if (kind === "user") return "Global memories";
  if (kind === "general" && !folder) return name === "general" ? "Chats without a project" : name;
  return remote ? remote.split("/").slice(-2).join("/") : name.split(/[\\/]/).at(-1) || name;
}

function drawSide(page, scope) {
  const listed = scopes.filter((each) => each.memories || each.id === scope);
  const names = listed.map(projectName);
  const isShared = (name) => names.indexOf(name) !== names.lastIndexOf(name);
  const labels = listed.map((each, n) => [each.id, isShared(names[n]) ? each.name : names[n]]);
  fill(byId("project"), optionsOf(labels.sort((a, b) => a[1].localeCompare(b[1])), scope));
  const entries = NAV.map(([name, label, icon], n) =>
    h(
      "a",
      {
        href: to(name),
        "aria-current": name === (SECTION[page] ?? page) && "page",
        "data-shortcut": n ? n + 1 : "1 /",
      },
      svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icon })),
      label,
    ),
  );
  fill(byId("nav"), entries);
}

async function show() {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const main = byId("page");
  main.setAttribute("aria-busy", "true");
  let content;
  try {
    if (!scopes.some((each) => each.id === route().params.scope)) {
      ({ scopes } = await get("scopes", {}, signal));
      if (!route().params.scope) note({ scope: scopes.toSorted((a, b) => b.memories - a.memories)[0].id });
    }
    const { page, params } = route();
    drawSide(page, params.scope);
    content = await (PAGES.get(page) ?? search)(params, signal);
  } catch (error) {
    if (signal.aborted) return;
    // What is on the screen may hold the user's unsaved text.
    if (error instanceof Gone) return main.removeAttribute("aria-busy");
    content = empty("This cannot be shown", error.message);
  }
  if (!signal.aborted) put(main, content);
}

/** Keep the user's place if this is the same page again, and otherwise begin at the top. */
function put(main, content) {
  const key = document.activeElement.dataset?.key;
  const isSame = shown === location.hash;
  shown = location.hash;
  fill(main, content).removeAttribute("aria-busy");
  main.dataset.page = route().page;
  document.title = `${main.querySelector("h1")?.textContent ?? "Dashboard"} · MemoraX`;
  if (!isSame) scrollTo(0, 0);
  const kept = [...main.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  const wanted = main.querySelector("[data-focus]") ?? kept;
  (wanted ?? main).focus({ preventScroll: !wanted });
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `Theme: ${theme}`;
  localStorage.setItem("theme", theme);
}

setTheme(localStorage.getItem("theme") ?? "auto");
byId("theme").addEventListener("click", () =>
  setTheme(THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length]),
);
byId("project").addEventListener("change", ({ target }) => {
  location.hash = to(SECTION[route().page] ?? route().page, { scope: target.value });
});
byId("show-keys").addEventListener("click", () => byId("keys").showModal());
byId("hide-keys").addEventListener("click", () => byId("keys").close());
addEventListener("keydown", onKey);
addEventListener("hashchange", show);
addEventListener("refresh", show);
addEventListener("unhandledrejection", (event) => {
  // A refusal is a plain Error. Any other kind is a fault, which belongs in the console too.
  const { reason } = event;
  if (reason.name === "Error" || reason.name === "AbortError") event.preventDefault();
  if (reason.name !== "AbortError") toast(reason.message);
});
show();
