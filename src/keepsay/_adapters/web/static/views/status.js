import { get, post, request } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { caller, may, tell } from "../lib/state.js";
import { counted, moment, number, size, sum } from "../lib/words.js";
import { Action, Facts, Figures, Icon, Loaded, Page, Problem, Section } from "../parts/basics.js";

const POLL_SECONDS = 5;
const STAGES = {
  embed: "Indexing by meaning",
  derive: "Finding facts and links",
  refine: "Reading with the language model",
  compare: "Looking for changes",
  rederive: "Making records anew",
};

const HEADER_BYTES = 1000;

export function Status() {
  const actions = html`<${Action} icon="download" does=${download} reads>Export everything<//>`;
  return html`<${Page} title="Status" actions=${actions}>
    <${Loaded} from=${useLoad(() => get("status"), [], POLL_SECONDS)}>${(status) => html`
      ${status.warnings.map((message) => html`<${Problem} error=${{ message }} />`)}
      <div class="card">
        <${Figures} of=${{ "Things said": number(status.events), Memories: number(sum(status.records)), "Store size": size(status.size) }} />
      </div>
      <${Section} title="Background work"><${Work} ...${status} /><//>
      <${Section} title="Language model use"><${Usage} ...${status} /><//>
      <${Section} title="Set-up">
        <div class="card"><${Facts} of=${{
          Store: status.store,
          User: status.user,
          "Time zone": caller.value.profile.timezone,
          Embedder: status.embedder ?? "None, so search is by words alone",
          "Language model": status.llm ?? "None",
          "You may": caller.value.scopes.join(", "),
        }} /></div>
      <//>`}<//>
  <//>`;
}

async function finish() {
  const { failures } = await post("consolidate");
  tell(failures.length ? "It was tried, and some of it failed." : "Done.");
}

async function download() {
  const file = await (await request("GET", "export")).blob();
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: "keepsay.jsonl" }).click();
  URL.revokeObjectURL(href);
  const header = await file.slice(0, HEADER_BYTES).text();
  const notice = header.match(/^\{"format": "keepsay", "version": \d+, "vault": "([^"]+)"/);
  if (notice) tell(notice[1]);
}

function Work({ pending, failures }) {
  const waiting = Object.entries(pending).filter(([, count]) => count);
  if (!waiting.length && !failures.length)
    return html`<p class="card row done"><${Icon} name="check" />Everything is up to date.</p>`;
  const failure = ({ stage, error, events, attempts, retry_at }) => ({
    message: `${STAGES[stage] ?? stage} failed ${counted(attempts, "time")} for ${counted(events, "entry", "entries")}, and is tried again at ${moment(retry_at)}. ${error}`,
  });
  return html`<div class="card stack">
    ${waiting.map(([stage, count]) => html`<div class="row apart">${STAGES[stage] ?? stage}<span class="muted">${number(count)} waiting</span></div>`)}
    ${failures.map((each) => html`<${Problem} error=${failure(each)} />`)}
    <div class="row apart">
      <span class="muted">What waits is safe, and can already be found by its words.</span>
      ${may("write") && html`<${Action} does=${finish}>${failures.length ? "Retry now" : "Finish now"}<//>`}
    </div>
  </div>`;
}

function Usage({ usage, llm }) {
  if (!usage.length)
    return html`<p class="card muted">${llm ? "No calls lately." : "None. Keepsay is working without a language model."}</p>`;
  const row = ({ day, calls, input_tokens, output_tokens }) =>
    html`<tr><td>${day}</td>${[calls, input_tokens, output_tokens].map((count) => html`<td>${number(count)}</td>`)}</tr>`;
  return html`<div class="table"><table>
    <thead><tr><th>Day (UTC)</th><th>Calls</th><th>Tokens in</th><th>Tokens out</th></tr></thead><tbody>${usage.map(row)}</tbody>
  </table></div>`;
}
