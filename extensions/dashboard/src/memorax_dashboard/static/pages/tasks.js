// The task board.

import { saved, toast } from "../actions.js";
import { get, post } from "../api.js";
import { h } from "../dom.js";
import { draftForm } from "../drafts.js";
import { planFields } from "../forms.js";
import { withCode } from "../markdown.js";
import { chip, empty, heading, pager } from "../parts.js";
import { refresh, toMemory } from "../route.js";
import { spaced } from "../words.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let followed = "";
let dragged = null;
let isMoving = false;

export default async function tasks(params, signal) {
  const focus = followed;
  const { columns } = await get("board", { ...params, focus }, signal);
  followed = "";
  isMoving = false;
  const statuses = columns.map(({ status }) => status);
  const shown = columns.filter(({ status, total }) => total || status !== "cancelled");
  return [
    heading("Tasks", "Drag a card, or move it with Shift and the arrow keys.", adder()),
    columns.some(({ total }) => total)
      ? h("div.board", { onkeydown: walk }, shown.map((each) => column(each, statuses, focus)))
      : empty("No tasks yet", "Add one above, or ask your agent to. Tasks are memories, so every client can find them."),
  ];
}

function adder() {
  async function send({ text, ...plan }) {
    saved(await post("write", { kind: "task", text, data: { status: "todo", ...plan } }), "Added.");
    refresh();
  }
  const title = h("input", { name: "text", placeholder: "New task", "aria-label": "New task", required: true, "data-shortcut": "n" });
  return draftForm("form.tools", "task", send, title, planFields(), h("button.primary", "Add"));
}

async function move(task, from, status) {
  if (!status || status === from || isMoving) return;
  const setting = (to, { id, revision }) => ({ id, data: { status: to }, expected_revision: revision });
  isMoving = true; // until the board has the task's new version
  try {
    const { written, record } = await post("write", setting(status, task));
    const undo = async (send) => {
      if (!(await send("write", setting(from, record))).written) throw new Error("Not undone: the task has changed since.");
      followed = task.id;
    };
    if (written) toast(`Moved to ${spaced(status)}.`, undo);
    else toast("Not moved: the task has changed meanwhile. This is how it stands now.");
  } finally {
    followed = task.id;
    refresh();
  }
}

function column(found, statuses, focus) {
  const { status, rows, total, offset } = found;
  return h(
    "section.column",
    {
      "aria-label": spaced(status),
      ondragover: (event) => dragged && event.preventDefault(),
      ondrop(event) {
        event.preventDefault();
        dragged(status);
      },
    },
    h("h2.caption", spaced(status), h("span.number", total.toLocaleString())),
    h("ol", rows.map((task) => card(task, status, statuses, task.id === focus))),
    pager(found, offset, { name: status }),
  );
}

function card(task, status, statuses, isFocused) {
  const beside = (by) => statuses[statuses.indexOf(status) + by];
  const isOpen = !["done", "cancelled"].includes(status);
  const isLate = isOpen && new Date(`${task.due}T23:59:59`) < Date.now();
  const mover = (by, sign) =>
    beside(by) && h("button.quiet", { onclick: () => move(task, status, beside(by)), "aria-label": `Move to ${spaced(beside(by))}`, tabindex: -1 }, sign);
  return h(
    "li.card",
    {
      draggable: "true",
      ondragstart: () => (dragged = (to) => move(task, status, to)),
      ondragend: () => (dragged = null),
      onkeydown: (event) => event.shiftKey && STEPS[event.key] && move(task, status, beside(STEPS[event.key][0])),
    },
    task.parent && h("p.parent", task.parent),
    h("a.title", { href: toMemory(task), draggable: "false", "data-row": true, "data-focus": isFocused }, withCode(task.title)),
    h(
      "div.meta",
      chip(task.priority, isOpen && ["critical", "high"].includes(task.priority) ? "warn" : "plain"),
      isOpen && task.blockers && chip("blocked", "bad"),
      task.due && chip(`due ${task.due}`, isLate ? "bad" : "plain"),
      chip(task.assignee),
      task.tags.map((tag) => h("span", `#${tag}`)),
    ),
    h("div.movers", mover(-1, "←"), mover(1, "→")),
  );
}

function walk(event) {
  const step = STEPS[event.key];
  if (!step || event.altKey || event.metaKey || !event.target.matches("[data-row]")) return;
  event.preventDefault();
  if (event.shiftKey) return;
  const grid = [...event.currentTarget.children].map((each) => [...each.querySelectorAll("[data-row]")]).filter((cards) => cards.length);
  const x = grid.findIndex((cards) => cards.includes(event.target));
  const cards = grid[x + step[0]] ?? [];
  cards[Math.min(grid[x].indexOf(event.target) + step[1], cards.length - 1)]?.focus();
}
