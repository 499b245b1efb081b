// Numbers, times and names as people say them.

export const count = (n, one, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;
export const memories = (n) => count(n, "memory", "memories");
export const spaced = (name) => name.replaceAll("_", " ");

const format = (options) => {
  const formatter = new Intl.DateTimeFormat(undefined, options);
  return (time) => formatter.format(new Date(time));
};
export const clock = format({ timeStyle: "short" });
export const shortDay = format({ month: "short", day: "numeric" });
export const longDay = format({ dateStyle: "full" });
export const moment = format({ dateStyle: "medium", timeStyle: "short" });
const date = format({ dateStyle: "medium" });

export function ago(time) {
  const minutes = Math.floor((Date.now() - new Date(time)) / 60_000);
  if (minutes < -1 || minutes >= 14 * 24 * 60) return date(time);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${count(Math.floor(minutes / 60), "hour")} ago`;
  return `${count(Math.floor(minutes / 24 / 60), "day")} ago`;
}
