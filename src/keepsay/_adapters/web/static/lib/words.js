// How values are put into words. Times are shown in the user's own zone, as memory reads them.
import { caller } from "./state.js";

export const KINDS = {
  core: { label: "Core", about: "Who you are, and your standing instructions." },
  episodic: { label: "Episodic", about: "What happened, and what is planned." },
  semantic: { label: "Semantic", about: "Facts about people and things." },
  procedural: { label: "Procedural", about: "How to do things." },
  resource: { label: "Resource", about: "Documents and long pastes." },
  vault: { label: "Vault", about: "Contacts and captions. High-sensitivity secrets are listed only in the Vault." },
};

function formatter(style) {
  const byZone = {};
  return (at) => {
    const timeZone = caller.value.profile.timezone;
    byZone[timeZone] ??= new Intl.DateTimeFormat(undefined, { ...style, timeZone });
    return byZone[timeZone].format(new Date(at));
  };
}

export const day = formatter({ dateStyle: "medium" });
export const longDay = formatter({ dateStyle: "long" });
export const clock = formatter({ timeStyle: "short" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "short" });

const month = formatter({ year: "numeric", month: "short" });

export const relation = ({ type }) => type.replace("_", " ");
export const period = ({ since, until }, when = month) =>
  until ? `${when(since)} to ${when(until)}` : `since ${when(since)}`;

export const number = (value) => value.toLocaleString();
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);

export function size(bytes) {
  if (bytes < 1e3) return counted(bytes, "byte");
  const [unit, scale] = bytes >= 1e9 ? ["GB", 1e9] : bytes >= 1e6 ? ["MB", 1e6] : ["kB", 1e3];
  return `${(bytes / scale).toLocaleString(undefined, { maximumSignificantDigits: 3 })}\u00a0${unit}`;
}

export function shortened(text, most) {
  return text.length > most ? `${text.slice(0, most).replace(/\s+\S{0,20}$|[\ud800-\udbff]$/, "")}…` : text;
}

/** Whether a name means the user. Until they have given one, memory calls them "The user". */
export const isUser = (name) => [...caller.value.profile.names, "The user"].includes(name);

export function speaker(said) {
  if (said.type === "frame") return said.metadata.app ?? "Screen";
  if (said.type === "document") return said.metadata.title ?? "Document";
  return said.speaker ?? { user: "You", assistant: "Assistant", system: "System" }[said.role];
}

/** Runs of neighbouring items that have the same label, as [label, items]. */
export function runs(items, labelOf) {
  const found = [];
  for (const item of items) {
    const label = labelOf(item);
    if (found.at(-1)?.[0] !== label) found.push([label, []]);
    found.at(-1)[1].push(item);
  }
  return found;
}
