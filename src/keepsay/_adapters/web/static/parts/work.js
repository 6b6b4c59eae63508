// How far the downloads and the background work have come.
import { post } from "../lib/api.js";
import { html, useRef } from "../lib/html.js";
import { may, tell } from "../lib/state.js";
import { counted, moment, number, size } from "../lib/words.js";
import { Action, Icon, Problem } from "./basics.js";

const STAGES = {
  embed: "Indexing by meaning",
  derive: "Finding facts and links",
  refine: "Reading with the language model",
  compare: "Looking for changes",
  rederive: "Making records anew",
  reindex: "Indexing words and dates anew",
};

const Bar = ({ label, note, share }) =>
  html`<div class="stack bar">
    <div class="row apart">${label}<span class="muted">${note}</span></div>
    <progress aria-label=${label} ...${share === null ? {} : { value: share }} />
  </div>`;

const download = ({ model, received, size: whole }) =>
  html`<${Bar} key=${model} label="Downloading ${model}" share=${whole ? received / whole : null}
    note=${whole ? `${size(received)} of ${size(whole)}` : "Starting"} />`;

const failure = ({ stage, error, events, attempts, retry_at }) => ({
  message: `${STAGES[stage] ?? stage} failed ${counted(attempts, "time")} for ${counted(events, "entry", "entries")}, and is tried again at ${moment(retry_at)}. ${error}`,
});

async function finish() {
  const { failures } = await post("consolidate");
  tell(failures.length ? "It was tried, and some of it failed." : "Done.");
}

export function Work({ pending, failures, downloads }) {
  const waiting = Object.entries(pending).filter(([, count]) => count);
  // The server tells only what is left, so progress counts from the most that was seen waiting.
  const most = useRef({});
  most.current = Object.fromEntries(
    waiting.map(([stage, count]) => [stage, Math.max(count, most.current[stage] ?? 0)]),
  );
  if (!waiting.length && !failures.length && !downloads.length)
    return html`<p class="card row done"><${Icon} name="check" />Everything is up to date.</p>`;
  const stage = ([name, count]) =>
    html`<${Bar} key=${name} label=${STAGES[name] ?? name} note="${number(count)} waiting" share=${1 - count / most.current[name]} />`;
  return html`<div class="card stack">
    ${downloads.map(download)}
    ${waiting.map(stage)}
    ${failures.map((each) => html`<${Problem} error=${failure(each)} />`)}
    <div class="row apart">
      <span class="muted">What waits is safe, and can already be found by its words.</span>
      ${may("write") && html`<${Action} does=${finish}>${failures.length ? "Retry now" : "Finish now"}<//>`}
    </div>
  </div>`;
}
