// Elements from the backend's Markdown tokens. Only these tags are made, and only links to the web.

import { h } from "./dom.js";

const TAGS = new Set("a blockquote br code em hr li ol p pre s strong table tbody td th thead tr ul".split(" "));
const HEADINGS = { h1: "h3", h2: "h3", h3: "h4", h4: "h4", h5: "h4", h6: "h4" };
const DEEPEST = 40;

function element({ open, href, start }) {
  if (open !== "a") return h(TAGS.has(open) ? open : (HEADINGS[open] ?? "span"), { start });
  return /^https?:\/\//i.test(href) ? h("a", { href, title: href, target: "_blank", rel: "noreferrer" }) : h("span");
}

export function markdown(tokens) {
  const open = [h("div.markdown")];
  for (const token of tokens) {
    if (typeof token === "string") open.at(-1).append(token);
    else if (token.close) open.pop();
    else open.push(open.length < DEEPEST ? open.at(-1).appendChild(element(token)) : open.at(-1));
  }
  return open[0];
}

/** One line, in which only `code` is set apart. `mark` may turn a text into nodes. */
export const withCode = (text, mark = (part) => part) =>
  text.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? h("code", mark(part)) : mark(part)));
