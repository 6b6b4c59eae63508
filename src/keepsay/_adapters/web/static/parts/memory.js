// A memory in a list: a record, an event or a hit. Each opens in the panel.
import { address, here } from "../lib/address.js";
import { html } from "../lib/html.js";
import { day, isUser, KINDS, shortened, speaker } from "../lib/words.js";
import { Icon } from "./basics.js";
import { Plain } from "./text.js";

const LISTED_CHARACTERS = 400;
const PACK = "pack:";

export const Kind = ({ kind }) => html`<span class="kind ${kind}">${KINDS[kind]?.label ?? "Topic"}</span>`;

export const Origin = ({ of }) =>
  of.source?.startsWith(PACK) &&
  html`<span class="tag"><${Icon} name="package" />From the pack ${of.source.slice(PACK.length)}</span>`;

/** Who said a message or a hit. A record quotes its speaker, so it is labelled only if it is about someone else. */
function person(of) {
  if (of.kind === "event" || of.speaker || of.type === "frame") return speaker(of);
  if (of.fields?.type === "activity" || of.fields?.type === "screen") return "From the screen";
  return (
    of.subject &&
    of.kind !== "resource" &&
    !isUser(of.subject) &&
    !of.text.startsWith(`${of.subject}: `) &&
    `About ${of.subject}`
  );
}

export const Marks = ({ of, when = day }) =>
  html`<span class="meta">
    ${of.kind !== "event" && html`<${Kind} kind=${of.kind} />`}
    ${person(of) && html`<b>${person(of)}</b>`}
    <time datetime=${of.at}>${when(of.at)}</time>
    <${Origin} of=${of} />
    ${of.superseded && html`<span class="tag warning">Outdated</span>`}
  </span>`;

export const Excerpt = ({ of }) =>
  html`<span class="excerpt ${of.superseded ? "outdated" : ""}" dir="auto">
    <${Plain} text=${shortened(of.text, LISTED_CHARACTERS)} />
  </span>`;

export function MemoryLink({ of, when, look = "memory" }) {
  const href = of.kind === "topic" ? `#/topics/${of.id}` : here({ open: of.id });
  return html`<a class=${look} href=${href} aria-current=${address.value.options.open === of.id}>
    <${Excerpt} of=${of} /><${Marks} of=${of} when=${when} />
  </a>`;
}

export const Memories = ({ of, when, brief }) =>
  html`<ul class="list ${brief ? "brief" : ""}">${of.map((each) => html`<li><${MemoryLink} of=${each} when=${when} /></li>`)}</ul>`;
