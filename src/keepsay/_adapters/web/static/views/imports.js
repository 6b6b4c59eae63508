import { withQuery } from "../lib/address.js";
import { forTheApp } from "../lib/advice.js";
import { get, remove, stream } from "../lib/api.js";
import { html, useRef } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { caller, changed, may, shared, tell } from "../lib/state.js";
import { capital, counted, moment, number } from "../lib/words.js";
import { Field, Loaded, Page, Problem, Section } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";
import { Drop } from "../parts/drop.js";

const DATE_ORDERS = { "": "Work it out", dmy: "Day first", mdy: "Month first", ymd: "Year first" };

const SUGGESTED = {
  formats: ["text", "markdown", "whatsapp", "csv", "json", "html", "email", "subtitles"],
  encodings: ["cp1252", "utf-16", "cp1251", "shift_jis", "gb18030"],
};

// They outlive the view, so that an import goes on while another view is open.
const uploads = shared([]);

export function Imports() {
  const form = useRef();
  const start = (files) => upload(files, Object.fromEntries(new FormData(form.current)));
  return html`<${Page} title="Import" about="Bring in what you already have. Importing a file again adds only what is new.">
    ${
      may("write") &&
      html`<form class="stack" ref=${form} onSubmit=${(event) => event.preventDefault()}>
        <div class="filters">
          <${Field} label="Your name in these chats"><input name="me" placeholder=${caller.value.profile.names[0] ?? "Optional"} /><//>
          <${Field} label="Dates such as 3/4/25">
            <select name="date_order">${Object.entries(DATE_ORDERS).map(([order, label]) => html`<option value=${order}>${label}</option>`)}</select>
          <//>
          <${Field} label="Vault key of a Keepsay export"><input name="vaultKey" type="password" autocomplete="off" placeholder="Optional" /><//>
        </div>
        <div class="filters">
          <${Field} label="Format"><input name="format" list="formats" autocomplete="off" placeholder="Work it out" /><//>
          <${Field} label="Encoding"><input name="encoding" list="encodings" autocomplete="off" placeholder="Work it out" /><//>
          ${Object.entries(SUGGESTED).map(([id, values]) => html`<datalist id=${id}>${values.map((value) => html`<option value=${value} />`)}</datalist>`)}
        </div>
        <label class="check"><input type="checkbox" name="replace" />Replace notes uploaded earlier under the same name</label>
        <${Drop} title="Drop files or folders here, or choose files" onChosen=${start}>
          Exports of ChatGPT, Claude, WhatsApp, Telegram, Messenger and Slack; mail, notes, PDFs, images and recordings; or a ZIP of them.
        <//>
        ${caller.value.llm && html`<p class="muted small">${caller.value.llm} will read what you import, which spends tokens.</p>`}
      </form>`
    }
    ${uploads.use().map((each) => html`<${Upload} ...${each} />`)}
    <${Earlier} />
  <//>`;
}

async function upload(files, { vaultKey, ...options }) {
  const batch = files.map((file) => ({ file }));
  uploads.set([...batch, ...uploads.value.filter((each) => !each.report && !each.error)]);
  for (const each of batch) {
    const update = (changes) => {
      Object.assign(each, changes);
      uploads.set(uploads.value);
    };
    try {
      const path = withQuery("imports", { ...options, name: each.file.sentAs ?? each.file.name, progress: true });
      const headers = { "Keepsay-Vault-Key": vaultKey };
      for await (const part of stream(path, await each.file.read(), { headers })) update(part);
    } catch (error) {
      update({ error });
    }
    changed();
  }
}

function Upload({ file, share, imported = 0, report, error }) {
  const note = ({ outcome, reason, count, where }) =>
    html`<li>${capital(outcome)}${count > 1 && ` (${number(count)})`}: ${forTheApp(reason)} ${where.length > 0 && `In ${where.join(", ")}`}</li>`;
  const counts = report && ["imported", "skipped", "failed"].filter((name) => report[name] || name === "imported");
  return html`<div class="card stack" role="status">
    <div class="row apart">
      <b>${file.name}</b>
      <span class="muted">${counts ? counts.map((name) => `${number(report[name])} ${name}`).join(", ") : !error && `${number(imported)} so far`}</span>
    </div>
    ${!report && !error && html`<progress aria-label="Importing" ...${share ? { value: share } : {}} />`}
    ${report?.notes.length > 0 && html`<ul class="notes">${report.notes.map(note)}</ul>`}
    <${Problem} error=${error} />
  </div>`;
}

function Earlier() {
  const undo = async (id) => tell(`Removed ${counted((await remove(`imports/${id}`)).forgotten, "entry", "entries")}.`);
  const row = ({ id, at, paths, events, shared: common, finished }) =>
    html`<li class="entry" key=${id}>
      <div>
        <b>${paths.map((path) => path.split(/[\\/]/).at(-1)).join(", ")}</b>
        <span class="meta">
          <span>${counted(events, "entry", "entries")}</span>
          ${common > 0 && html`<span>${number(common)} shared with other imports</span>`}
          <time>${moment(at)}</time>
          ${!finished && html`<span class="tag warning">Unfinished</span>`}
        </span>
      </div>
      ${
        may("write") &&
        html`<${Ask} label="Undo" icon="undo-2" destroys title="Undo this import?" verb="Undo the import" does=${() => undo(id)}>
          <p class="muted">What it added is removed, with all that was made of it, except what another import also held. You can import the same files again.</p>
        <//>`
      }
    </li>`;
  return html`<${Section} title="Imported so far">
    <${Loaded} from=${useLoad(() => get("imports"))}>${(imports) =>
      imports.length ? html`<ul class="list">${imports.map(row)}</ul>` : html`<p class="muted">Nothing yet.</p>`}<//>
  <//>`;
}
