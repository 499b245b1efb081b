// Unsaved text. It outlives a redraw and other pages, and follows the user to a new sign-in.

import { h } from "./dom.js";
import { here, note, refresh, route } from "./route.js";

const drafts = new Map();
const keyOf = (name) => `${route().params.scope} ${name}`;

/** A handle that stays with its project. A draft is any JSON, with `isChanged` if it is worth a warning. */
export function draftOf(name) {
  const key = keyOf(name);
  return { get: () => drafts.get(key), set: (draft) => drafts.set(key, draft), drop: () => drafts.delete(key) };
}

/** A form whose named fields are a draft. `send` gets their values. */
export function draftForm(tag, name, send, ...children) {
  const draft = draftOf(name);
  const form = h(tag, { oninput: keep, onsubmit, onkeydown }, children);
  const fields = [...form.elements].filter((field) => field.name);
  const side = (field) => (field.type === "checkbox" ? "checked" : "value");
  const read = () => Object.fromEntries(fields.map((field) => [field.name, field[side(field)]]));
  const show = (values) => fields.forEach((field) => (field[side(field)] = values[field.name]));
  const blank = read();

  function keep() {
    if (JSON.stringify(read()) === JSON.stringify(blank)) draft.drop();
    else draft.set({ values: read(), isChanged: true });
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) form.requestSubmit();
  }

  async function onsubmit(event) {
    event.preventDefault();
    const values = read();
    show(blank); // at once, so that a second Enter adds no twin
    draft.drop();
    try {
      await send(values);
    } catch (error) {
      const since = draft.get()?.values.text;
      if (since) values.text += ` ${since}`;
      draft.set({ values, isChanged: true });
      if (form.isConnected) show(values);
      else refresh();
      throw error;
    }
  }

  for (const field of fields) field.dataset.key = `${name} ${field.name}`;
  if (draft.get()) show(draft.get().values);
  return form;
}

/** A new backend is another origin, which only the address reaches. Its fragment is never sent. */
export function openWithDrafts(link) {
  // In a new tab: if the link is used up or dead, this one still has the text.
  open(link + here({ drafts: drafts.size && JSON.stringify([...drafts]) }), "_blank", "noreferrer");
}

export function takeOverDrafts() {
  const carried = route().params.drafts;
  if (!carried) return;
  note({ drafts: "" });
  try {
    for (const [key, draft] of JSON.parse(carried)) drafts.set(key, draft);
  } catch {
    // An address that was cut short must not keep the page from opening.
  }
}

addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some(({ isChanged }) => isChanged)) event.preventDefault();
});
