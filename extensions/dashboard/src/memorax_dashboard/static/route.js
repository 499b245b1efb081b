// The address holds the page, the project and the page's own state: #/search?scope=…&q=…

export function route() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { page: page || "search", params: Object.fromEntries(new URLSearchParams(query)) };
}

export function queryOf(params) {
  const entries = Object.entries({ scope: route().params.scope, ...params });
  return new URLSearchParams(entries.filter(([, value]) => value));
}

export const to = (page, params = {}) => `#/${page}?${queryOf(params)}`;

/** The present address, with some parameters changed. */
export const here = (changes) => to(route().page, { ...route().params, ...changes });

/** Change the address without drawing the page again. */
export const note = (changes) => history.replaceState(history.state, "", here(changes));

export const refresh = () => dispatchEvent(new Event("refresh"));

/** What holds everywhere opens in the present project. */
export const toMemory = ({ id, scope }) =>
  to("memory", scope && scope !== "user" ? { scope, id } : { id });
