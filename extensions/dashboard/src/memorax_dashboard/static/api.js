// Asking the backend.

import { queryOf, route } from "./route.js";
import { hideGone, showGone } from "./signin.js";

const LONGEST_QUERY = 2000;

export class Gone extends Error {}

export function get(name, params, signal) {
  const query = queryOf(params);
  if (String(query).length <= LONGEST_QUERY) return ask(`${name}?${query}`, { signal });
  return ask(name, { signal, method: "POST", body: JSON.stringify(Object.fromEntries(query)) });
}

export const post = (name, body, scope = route().params.scope) =>
  ask(`${name}?${queryOf({ scope })}`, { method: "POST", body: JSON.stringify(body) });

async function ask(address, options) {
  let response;
  try {
    response = await fetch(`api/${address}`, options);
  } catch (error) {
    throw error.name === "AbortError" ? error : gone("MemoraX has stopped or restarted.");
  }
  if (response.status === 401) throw gone("This browser is no longer signed in.");
  hideGone();
  const answer = await response.json();
  if (!response.ok) throw new Error([answer.error, answer.hint].filter(Boolean).map(capital).join(" "));
  return answer;
}

const capital = (text) => text[0].toUpperCase() + text.slice(1);

function gone(cause) {
  showGone(cause);
  return new Gone(cause);
}
