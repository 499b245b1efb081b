// Making elements. A string becomes a text node, never markup.

const SVG = "http://www.w3.org/2000/svg";

/** `name` is a tag with classes, as in "a.title". `onclick` and the like take functions. */
export const h = (name, ...parts) => make((tag) => document.createElement(tag), name, parts);
export const svg = (name, ...parts) => make((tag) => document.createElementNS(SVG, tag), name, parts);

function make(create, name, parts) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, parts);
}

/** Replace the children. Lists are flattened, and what is false or empty is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);
