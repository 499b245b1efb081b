// Asking the backend, and telling the user when it has gone.

import { byId, fill, h } from "./dom.js";
import { queryOf, route } from "./route.js";

export class Gone extends Error {}

export const get = (name, params, signal) => ask(name, params, { signal });
export const post = (name, body, scope = route().params.scope) =>
  ask(name, { scope }, { method: "POST", body: JSON.stringify(body) });

async function ask(name, params, options) {
  let response;
  try {
    response = await fetch(`api/${name}?${queryOf(params)}`, options);
  } catch (error) {
    throw error.name === "AbortError" ? error : gone("MemoraX has stopped or restarted.");
  }
  if (response.status === 401) throw gone("This browser is no longer signed in.");
  byId("gone").hidden = true;
  const answer = await response.json();
  if (!response.ok) throw new Error([answer.error, answer.hint].filter(Boolean).map(capital).join(" "));
  return answer;
}

const capital = (text) => text[0].toUpperCase() + text.slice(1);

function gone(cause) {
  const advice = [" Your memories are safe. Run ", h("code", "memorax ui"), " to open the dashboard again."];
  fill(byId("gone"), h("strong", cause), advice).hidden = false;
  return new Gone(cause);
}
