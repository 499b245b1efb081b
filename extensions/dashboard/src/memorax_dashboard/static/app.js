// The frame around the pages. Each page is an async function from parameters to elements.

import { toast } from "./actions.js";
import { Gone } from "./api.js";
import { byId, fill, h, svg } from "./dom.js";
import { takeOverDrafts } from "./drafts.js";
import { onKey, stopRepeat } from "./keys.js";
import activity from "./pages/activity.js";
import add from "./pages/add.js";
import lessons from "./pages/lessons.js";
import links from "./pages/links.js";
import memory from "./pages/memory.js";
import personal from "./pages/personal.js";
import review from "./pages/review.js";
import search from "./pages/search.js";
import session from "./pages/session.js";
import sessions from "./pages/sessions.js";
import tasks from "./pages/tasks.js";
import told from "./pages/told.js";
import { empty, optionsOf } from "./parts.js";
import { keepingPlace } from "./place.js";
import { loadProjects, projectName, projectOf, projects } from "./projects.js";
import { note, route, to } from "./route.js";
import { signInAgain } from "./signin.js";

const PAGES = new Map(Object.entries({ activity, add, lessons, links, memory, personal, review, search, session, sessions, tasks, told }));
const NAV = [
  ["search", "Search", "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l4.5 4.5"],
  ["sessions", "Sessions", "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17M12 7.5V12l3 2"],
  ["told", "Told", "M4 5h16v11h-9l-4 4v-4H4zM8 9h8M8 12.5h5"],
  ["review", "Review", "M4 4.5h16v15H4zM8 12l3 3 5-6"],
  ["tasks", "Tasks", "M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z"],
  ["personal", "Preferences", "M4 7h9M17 7h3M4 17h3M11 17h9M13 5h4v4h-4zM7 15h4v4H7z"],
  ["lessons", "Lessons", "M12 5 2.5 9.5 12 14l9.5-4.5zM6.5 12v4.5c3.5 2.5 7.5 2.5 11 0V12"],
  ["links", "Links", "M3 10h5v4H3zM16 4h5v4h-5zM16 16h5v4h-5zM8 12h4M16 6h-4v12h4"],
  ["activity", "Activity", "M3 12h4l3-7 4 14 3-7h4"],
];
const SECTION = { add: "search", memory: "search", session: "sessions" };
const THEMES = ["auto", "light", "dark"];

let showing = new AbortController();

function drawSide(page, scope) {
  const labels = projects().filter((each) => each.memories || each.id === scope).map((each) => [each.id, projectName(each)]);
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
    if (!projectOf(route().params.scope)) {
      await loadProjects(signal);
      if (!route().params.scope) note({ scope: projects().toSorted((a, b) => b.memories - a.memories)[0].id });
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

function put(main, content) {
  keepingPlace(main, () => {
    fill(main, content).removeAttribute("aria-busy");
    main.dataset.page = route().page;
  });
  document.title = `${main.querySelector("h1")?.textContent ?? "Dashboard"} · MemoraX`;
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
byId("gone-form").addEventListener("submit", signInAgain);
for (const type of ["click", "keydown"]) addEventListener(type, stopRepeat, { capture: true });
addEventListener("keydown", onKey);
addEventListener("hashchange", show);
addEventListener("refresh", show);
addEventListener("unhandledrejection", (event) => {
  // A refusal is a plain Error. Any other kind is a fault, which belongs in the console too.
  const { reason } = event;
  if (reason.name === "Error" || reason.name === "AbortError") event.preventDefault();
  if (reason.name !== "AbortError") toast(reason.message);
});
takeOverDrafts();
show();
