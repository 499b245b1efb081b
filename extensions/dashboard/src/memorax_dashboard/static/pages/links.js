// A picture of what points to a memory, file or symbol (left), and what it points to (right).

import { get } from "../api.js";
import { h, svg } from "../dom.js";
import { draftForm } from "../drafts.js";
import { empty, fileLink, heading, pager } from "../parts.js";
import { to, toMemory } from "../route.js";
import { spaced } from "../words.js";

const WIDTH = 250;
const HEIGHT = 48;
const ROW = 62;
const GAP = 150;
const LETTERS = 33;

export default async function links({ kind, target, offset }, signal) {
  const top = heading("Links", "What is known around a memory, a file or a symbol.", chooser(kind === "memory" ? "" : target));
  if (!target) return [top, await suggestions(signal)];
  const { centre, around } = await get("links", { kind, target, offset }, signal);
  if (!around.total) return [top, empty("Nothing is linked with this", h("span.path", centre.title))];
  return [top, h("figure.panel.picture", picture(centre, around.rows)), pager(around, offset)];
}

function chooser(value) {
  const input = h("input.wide", { name: "text", value, placeholder: "path/to/file or path/to/file:name", "aria-label": "File or symbol", required: true });
  function show({ text }) {
    const target = text.trim();
    location.hash = to("links", { kind: target.includes(":") ? "symbol" : "file", target });
  }
  return draftForm("form.tools", "centre", show, input, h("button.primary", "Show"));
}

async function suggestions(signal) {
  const { rows } = await get("memories", {}, signal);
  const files = [...new Set(rows.flatMap((row) => row.files))].slice(0, 8);
  return empty(
    "Choose where to begin",
    "Name a file, folder or symbol above, or open a memory and show its links as a picture.",
    files.length && h("span.meta.suggested", files.map(fileLink)),
  );
}

function picture(centre, nodes) {
  const sides = [nodes.filter((node) => node.is_incoming), nodes.filter((node) => !node.is_incoming)];
  const height = Math.max(...sides.map((side) => side.length)) * ROW;
  const middle = sides[0].length ? WIDTH + GAP : 0;
  const width = middle + WIDTH + (sides[1].length ? GAP + WIDTH : 0);
  const drawn = sides.map((side, isRight) =>
    side.map((node, n) => {
      const y = height / 2 + (n - (side.length - 1) / 2) * ROW;
      const x = isRight ? middle + WIDTH + GAP : 0;
      const address = to("links", { kind: node.kind, target: node.target });
      return [edge(isRight ? middle + WIDTH : WIDTH, y, height / 2, isRight, node.relation), box("a.node", node, x, y, address)];
    }),
  );
  return svg(
    "svg",
    { viewBox: `-4 -4 ${width + 8} ${height + 8}`, width: width + 8, role: "group", "aria-label": `Links of ${centre.title}` },
    svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" }, svg("path", { d: "M0 0 8 4 0 8z" })),
    drawn,
    box("a.node.centre", centre, middle, height / 2, centre.kind === "memory" && toMemory({ id: centre.target })),
  );
}

/** It runs straight beside the outer box, where its label has room. */
function edge(x, outer, inner, isRight, relation) {
  const bend = 56;
  const curve = (from, y1, y2) => `C${from + bend / 2} ${y1} ${from + bend / 2} ${y2} ${from + bend} ${y2}`;
  const d = isRight
    ? `M${x} ${inner}${curve(x, inner, outer)}H${x + GAP}`
    : `M${x} ${outer}h${GAP - bend - 10}${curve(x + GAP - bend - 10, outer, inner)}h10`;
  const label = { x: isRight ? x + GAP - 10 : x + 6, y: outer - 6, "text-anchor": isRight ? "end" : "start" };
  return [svg("path.edge", { d, "marker-end": "url(#arrow)" }), svg("text.relation", label, cut(spaced(relation), 16))];
}

function box(name, node, x, y, href) {
  const isMemory = node.kind === "memory";
  const [, file, symbol] = (node.kind === "symbol" && node.title.match(/^(.*):(.*)$/)) || [];
  const label = isMemory ? cut(node.title, LETTERS) : cutStart(symbol ?? node.title, LETTERS - 3);
  const sort = symbol ? `symbol in ${cutStart(file, LETTERS - 7)}` : cut([node.memory_kind || node.kind, ...node.doubts].join(" · "), LETTERS);
  return svg(
    `${name}.${isMemory ? "memory" : "code"}`,
    { href, "data-row": Boolean(href) },
    svg("title", node.title),
    svg("rect", { x, y: y - HEIGHT / 2, width: WIDTH, height: HEIGHT, rx: 9 }),
    svg("text.sort", { x: x + 12, y: y - 6 }, sort),
    svg("text.name", { x: x + 12, y: y + 13 }, label),
  );
}

const cut = (text, letters) => (text.length > letters ? `${text.slice(0, letters - 1)}…` : text);
const cutStart = (text, letters) => (text.length > letters ? `…${text.slice(1 - letters)}` : text);
