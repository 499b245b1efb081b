// The projects, and the names that people know them by.

import { get } from "./api.js";

let known = [];

export const projects = () => known;
export const projectOf = (id) => known.find((each) => each.id === id);

export async function loadProjects(signal) {
  ({ scopes: known } = await get("scopes", {}, signal));
}

function shortName({ kind, name, remote, folder }) {
  if (kind === "user") return "Global memories";
  if (kind === "general" && !folder) return name === "general" ? "Chats without a project" : name;
  return remote ? remote.split("/").slice(-2).join("/") : name.split(/[\\/]/).at(-1) || name;
}

/** The whole name, where two would otherwise look the same. */
export function projectName(project) {
  const name = shortName(project);
  return known.some((other) => other !== project && other.memories && shortName(other) === name) ? project.name : name;
}
