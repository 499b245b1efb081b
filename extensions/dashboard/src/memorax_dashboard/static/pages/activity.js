// Memories made over time, and the health of each client.

import { get } from "../api.js";
import { fill, h, svg } from "../dom.js";
import { chip, clientTag, empty, heading, tone, when } from "../parts.js";
import { here } from "../route.js";
import { memories, shortDay } from "../words.js";

const PERIODS = [["30", "Month"], ["90", "Quarter"], ["365", "Year"]];
const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);
const dayName = (day) => shortDay(`${day}T12:00`);

export default async function activity({ days = "30" }, signal) {
  const found = await get("activity", { days }, signal);
  const clients = h("div", h("p.faint", "Checking…"));
  get("health", {}, signal).then(
    (status) => fill(clients, health(status)),
    (error) => fill(clients, empty("The clients could not be checked", error.message)),
  );
  const period = ([value, label]) => h("a.button", { href: here({ days: value }), "aria-current": value === days && "true", "data-key": label }, label);
  const kinds = Object.entries(found.kinds).sort((a, b) => b[1] - a[1]).slice(0, 5);
  const figure = (n, label) => h("div.panel", h("strong", n.toLocaleString()), h("span.faint", label));
  return [
    heading("Activity", "What this project has learnt, and from which client.", PERIODS.map(period)),
    h("div.figures", figure(sum(found.kinds), "in all"), kinds.map(([kind, n]) => figure(n, n === 1 ? kind : `${kind}s`))),
    chart(Object.entries(found.days)),
    h("section", h("h2", "Clients"), clients),
  ];
}

function chart(days) {
  const most = Math.max(...days.map(([, counts]) => sum(counts)));
  if (!most) return empty("No new memories in this period", "Choose a longer one, or check below that a client is connected.");
  const totals = new Map();
  for (const [client, n] of days.flatMap(([, counts]) => Object.entries(counts))) totals.set(client, (totals.get(client) ?? 0) + n);
  const bar = ([day, counts], x) => {
    let y = most;
    const held = [...totals.keys()].filter((client) => Object.hasOwn(counts, client));
    const parts = held.map((client) => svg(`rect.${tone(client)}`, { x: x + 0.14, width: 0.72, y: (y -= counts[client]), height: counts[client] }));
    return held.length && svg("g", svg("title", `${dayName(day)}: ${memories(sum(counts))}`), parts);
  };
  return h(
    "figure.panel.chart",
    h("figcaption.axis", h("span", `New memories a day, at most ${most.toLocaleString()}`), h("span.meta", [...totals].map(([client, n]) => clientTag(client, `${client || "no client"} ${n.toLocaleString()}`)))),
    svg("svg", { viewBox: `0 0 ${days.length} ${most}`, preserveAspectRatio: "none", role: "img", "aria-label": "New memories by day and client" }, days.map(bar)),
    h("div.axis", [0, days.length >> 1, days.length - 1].map((n) => h("span", dayName(days[n][0])))),
  );
}

function stateOf({ id, installed, integrated, verified, stopped, last_hook_at: last }) {
  if (integrated && stopped) return [chip("stopped", "warn"), h("code", `memorax start --client ${id}`)];
  if (verified) return [chip("working", "good"), h("span", "last hook ", when(last))];
  if (integrated) return [chip("connected"), h("span", "no hook has run yet")];
  return installed ? [chip("not connected", "warn"), h("code", "memorax setup")] : [chip("not found")];
}

function health({ clients, findings, pending, search }) {
  const ranking = search === "hybrid" ? "Search goes by meaning and by words." : "Search goes by words alone.";
  const present = clients.toSorted((a, b) => b.integrated - a.integrated || b.installed - a.installed);
  return [
    findings.map(({ problem, hint }) => h("div.notice", h("span", h("strong", problem), ` ${hint}`))),
    h("ul.list", present.map((client) => h("li.row.state", h("strong", client.name), h("span.meta", stateOf(client))))),
    h("p.caption", ranking, pending ? ` ${pending.toLocaleString()} waiting to be stored or embedded.` : " Nothing is waiting to be stored."),
  ];
}
