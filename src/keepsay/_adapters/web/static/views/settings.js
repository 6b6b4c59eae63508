import { get, post, put, request } from "../lib/api.js";
import { useKeptFields } from "../lib/drafts.js";
import { html, useRef, useState } from "../lib/html.js";
import { submitting, useAction, useLoad } from "../lib/load.js";
import { caller, may, tell } from "../lib/state.js";
import { Action, Button, Field, Icon, Loaded, Page, Problem, Section } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";
import { Work } from "../parts/work.js";

const POLL_SECONDS = 2;
const PROVIDERS = ["ollama:", "openai:", "anthropic:", "google:", "azure:"];

export function Settings() {
  const loaded = useLoad(() => Promise.all([get("models"), get("status")]), [], POLL_SECONDS);
  const mayChange = caller.value.admin && may("write");
  const about = mayChange
    ? "The models hold for every user of this server."
    : "Only an administrator can change the models.";
  return html`<${Page} title="Settings" about=${about}>
    <${Loaded} from=${loaded}>${([models, status]) => html`
      ${may("write") && html`<${Section} title="You"><${Profile} /><//>`}
      <${Section} title="Language model">
        ${mayChange ? html`<${LanguageModel} ...${models} />` : html`<p class="card">${models.llm ?? "None. Replies are quotations."}</p>`}
      <//>
      <${Section} title="Languages"><${Languages} ...${models} mayChange=${mayChange} /><//>
      <${Section} title="Downloads and background work"><${Work} ...${status} downloads=${models.downloads} /><//>
      ${may("write") && html`<${Section} title="Your records"><${Rebuild} /><//>`}`}<//>
  <//>`;
}

function Profile() {
  const { names, timezone } = caller.value.profile;
  const save = async (fields) => {
    const given = fields.names.split("\n").map((name) => name.trim());
    await request("PATCH", "profile", { names: given.filter(Boolean), timezone: fields.timezone.trim() });
    tell("Saved.");
  };
  return html`<div class="card row apart">
    <p>${names.join(", ") || "You have given no name"} · ${timezone}</p>
    <${Ask} label="Change" title="Your name and time zone" verb="Save" does=${save}>
      <${Field} label="Your names, one a line"><textarea name="names" rows="2" defaultValue=${names.join("\n")} /><//>
      <${Field} label="Time zone"><input name="timezone" required list="zones" autocomplete="off" defaultValue=${timezone} /><//>
      <datalist id="zones">${Intl.supportedValuesOf("timeZone").map((zone) => html`<option value=${zone} />`)}</datalist>
      <p class="muted">What is already remembered takes a new name when you rebuild your records.</p>
    <//>
  </div>`;
}

const Pinned = () =>
  html`<p class="muted small">The server was started with this setting, so a change here lasts only until it stops.</p>`;

function LanguageModel({ llm, pinned }) {
  const form = useRef();
  const discard = useKeptFields("language model", form);
  const [answer, setAnswer] = useState(null);
  const chosen = () => {
    const { model, address, key } = Object.fromEntries(new FormData(form.current));
    return { llm: [model.trim(), address.trim()].filter(Boolean).join("@"), key: key || null };
  };
  const test = async () => {
    setAnswer(null);
    if (form.current.reportValidity()) setAnswer((await post("models/llm/test", chosen())).text);
  };
  const choose = async (choice) => {
    await put("models/llm", choice);
    discard();
    setAnswer(null);
    form.current.elements.key.value = "";
    tell(choice.llm ? "The language model is in use." : "The language model is off.");
  };
  const { run, busy, error } = useAction(() => choose(chosen()));
  const [model, address = ""] = (llm ?? "").split(/@(?=http)/);
  return html`<form class="card stack" ref=${form} onSubmit=${submitting(run)} onInput=${() => setAnswer(null)}>
    <p>${llm ? html`In use: <b>${model}</b>` : "None is in use, so replies are quotations."}</p>
    <p class="muted">A model writes replies and finds more facts. It is sent what is said from now on, and what is recalled for it.</p>
    <div class="filters">
      <${Field} label="Provider and model">
        <input name="model" required list="providers" autocomplete="off" placeholder="ollama:qwen3" defaultValue=${model} />
      <//>
      <${Field} label="Address (optional)"><input name="address" type="url" placeholder="http://localhost:8000/v1" defaultValue=${address} /><//>
      <${Field} label="API key (optional)"><input name="key" type="password" autocomplete="off" /><//>
    </div>
    <datalist id="providers">${PROVIDERS.map((each) => html`<option value=${each} />`)}</datalist>
    ${pinned.includes("llm") ? html`<${Pinned} />` : html`<p class="muted small">The choice and its key are saved in the server's config file.</p>`}
    <div role="status" class="row done">${answer !== null && html`<${Icon} name="check" />It works, and answered “${answer}”`}</div>
    <${Problem} error=${error} />
    <div class="row">
      <${Button} type="submit" look="primary" aria-busy=${busy}>Use this model<//>
      ${llm && html`<${Action} does=${() => choose({ llm: null })}>Turn off<//>`}
      <${Action} does=${test} reads>Test<//>
    </div>
  </form>`;
}

function Languages({ multilingual, switching, problem, pinned, mayChange }) {
  const label = multilingual ? "Use English only" : "Turn on other languages";
  return html`<div class="card stack">
    <div class="row apart">
      <p>${switching ? "Changing the models…" : multilingual ? "Other languages are on." : "English only. Other languages are found by their words alone."}</p>
      ${
        mayChange &&
        !switching &&
        html`<${Ask} label=${label} title="${label}?" does=${() => put("models/languages", { multilingual: !multilingual })}>
          <p class="muted">
            ${!multilingual && "The models are a download of 480 MB. "}Every user's records are then made anew in the background, and all edits are kept.
          </p>
        <//>`
      }
    </div>
    ${mayChange && pinned.includes("multilingual") && html`<${Pinned} />`}
    <${Problem} error=${problem && { message: problem }} />
  </div>`;
}

const Rebuild = () =>
  html`<div class="card row apart">
    <p>Make them anew from what was said. Your edits are kept.</p>
    <${Ask} label="Rebuild" title="Rebuild your records?" does=${() => post("rebuild").then(() => tell("Rebuilt."))}>
      <p class="muted">Nothing that you said or edited is lost. A large memory takes a long time.</p>
    <//>
  </div>`;
