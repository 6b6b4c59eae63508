import { get, request } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { caller, tell } from "../lib/state.js";
import { number, size, sum } from "../lib/words.js";
import { Action, Facts, Figures, Loaded, Page, Problem, Section } from "../parts/basics.js";
import { Work } from "../parts/work.js";

const POLL_SECONDS = 5;
const HEADER_BYTES = 1000;

export function Status() {
  const actions = html`<${Action} icon="download" does=${download} reads>Export everything<//>`;
  return html`<${Page} title="Status" actions=${actions}>
    <${Loaded} from=${useLoad(() => Promise.all([get("status"), get("models")]), [], POLL_SECONDS)}>${([
      status,
      { downloads },
    ]) => html`
      ${status.warnings.map((message) => html`<${Problem} error=${{ message }} />`)}
      <div class="card">
        <${Figures} of=${{ "Things said": number(status.events), Memories: number(sum(status.records)), "Store size": size(status.size) }} />
      </div>
      <${Section} title="Background work"><${Work} ...${status} downloads=${downloads} /><//>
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

async function download() {
  const file = await (await request("GET", "export")).blob();
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: "keepsay.jsonl" }).click();
  URL.revokeObjectURL(href);
  const header = await file.slice(0, HEADER_BYTES).text();
  const notice = header.match(/^\{"format": "keepsay", "version": \d+, "vault": "([^"]+)"/);
  if (notice) tell(notice[1]);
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
