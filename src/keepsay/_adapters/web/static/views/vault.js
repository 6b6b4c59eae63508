import { go, here, link } from "../lib/address.js";
import { get, post, remove } from "../lib/api.js";
import { html, useEffect, useState } from "../lib/html.js";
import { submitting, useLoad } from "../lib/load.js";
import { may, tell } from "../lib/state.js";
import { capital, day, moment } from "../lib/words.js";
import { Button, Empty, Field, Icon, Loaded, Page, Section } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";

const REVEALED_SECONDS = 30;
const SENSITIVITIES = {
  high: "only the vault finds it",
  medium: "a search shows its caption",
  low: "a search may show its value",
};
const ACCESSES = { reveal: "Revealed", sensitivity: "Sensitivity set", forget: "Destroyed", rotate: "Key changed" };

export function Vault({ options: { q } }) {
  const items = useLoad(() => get("vault", { query: q }), [q]);
  const empty = html`<${Empty} icon="lock" title=${q ? "No caption matches" : "The vault is empty"}>
    Passwords and keys that turn up in your messages are moved here by themselves.
  <//>`;
  return html`<${Page} title="Vault" about="Secrets are encrypted, and kept out of prompts." actions=${may("write") && html`<${Add} />`}>
    <div class="stack">
      <form class="searchbox" role="search" onSubmit=${submitting((fields) => go(link("vault", fields)))}>
        <${Icon} name="search" /><input name="q" type="search" aria-label="Find by caption" placeholder="Find by caption" defaultValue=${q} />
      </form>
      <${Loaded} from=${items}>${(held) =>
        held.length
          ? html`<ul class="list">${held.map((item) => html`<${Item} key=${item.id} item=${item} />`)}</ul>`
          : empty}<//>
    </div>
    <${Audit} />
  <//>`;
}

function Add() {
  const add = (fields) => post("vault", fields).then(() => tell("Sealed in the vault."));
  return html`<${Ask} label="Add a secret" icon="plus" look="primary" title="Add a secret" verb="Seal" does=${add}>
    <${Field} label="Caption (not encrypted)"><input name="caption" required autocomplete="off" /><//>
    <${Field} label="Value"><textarea name="value" class="concealed" rows="2" required autocomplete="off" autocapitalize="off" autocorrect="off" spellcheck=${false}></textarea><//>
    <${Field} label="Sensitivity">
      <select name="sensitivity">
        ${Object.entries(SENSITIVITIES).map(([level, means]) => html`<option value=${level}>${capital(level)}: ${means}</option>`)}
      </select>
    <//>
  <//>`;
}

function Item({ item }) {
  const [value, setValue] = useState(null);
  useEffect(() => {
    const timer = value && setTimeout(() => setValue(null), REVEALED_SECONDS * 1000);
    return () => clearTimeout(timer);
  }, [value]);
  const reveal = async ({ reason }) =>
    setValue((await post(`vault/${item.id}/reveal`, { reason: reason.trim() || null })).value);
  const destroy = () => remove(`vault/${item.id}`).then(() => tell("Destroyed."));
  return html`<li class="entry">
    <div>
      <b>${item.caption}</b>
      ${value ? html`<code class="secret">${value}</code>` : html`<span class="masked" role="img" aria-label="Hidden">••••••••••••</span>`}
      <span class="meta">
        <span title=${SENSITIVITIES[item.sensitivity]}>${capital(item.sensitivity)} sensitivity</span>
        <a href=${here({ open: item.id })}>${day(item.at)}</a>
        ${!item.encrypted && html`<span class="tag warning">Said in a message, not encrypted</span>`}
        ${!item.available && html`<span class="tag">On another device</span>`}
      </span>
    </div>
    ${
      value
        ? html`<${Button} icon="eye-off" onClick=${() => setValue(null)}>Hide<//>`
        : may("reveal") &&
          item.available &&
          html`<${Ask} label="Reveal" icon="eye" title="Reveal this value?" does=${reveal}>
            <p class="muted">“${item.caption}” is shown for ${REVEALED_SECONDS} seconds, and the audit trail notes it.</p>
            <${Field} label="Reason (optional)"><input name="reason" autocomplete="off" /><//>
          <//>`
    }
    ${
      may("write") &&
      html`<${Ask} label="Destroy" icon="trash" iconOnly destroys title="Destroy this value?" does=${destroy}>
        <p class="muted">“${item.caption}” cannot be brought back. Messages that held it stay, with its place blanked.</p>
      <//>`
    }
  </li>`;
}

/** A destroyed item's caption went with it, so such items are told apart by number. */
async function auditTrail() {
  const [accesses, items] = await Promise.all([get("vault/audit"), get("vault", { limit: Number.MAX_SAFE_INTEGER })]);
  const captions = new Map([[null, "The whole vault"], ...items.map((item) => [item.id, item.caption])]);
  const gone = [...new Set(accesses.map(({ item }) => item).toReversed())].filter((id) => !captions.has(id));
  return accesses.map((each) => ({
    ...each,
    item: captions.get(each.item) ?? `Destroyed item ${gone.indexOf(each.item) + 1}`,
  }));
}

function Audit() {
  const row = ({ at, action, item, detail }) =>
    html`<tr><td>${moment(at)}</td><td>${ACCESSES[action]}</td><td>${item}</td><td>${detail}</td></tr>`;
  return html`<${Section} title="Audit trail">
    <${Loaded} from=${useLoad(auditTrail)}>${(accesses) =>
      accesses.length
        ? html`<div class="table" tabindex="0" role="group" aria-label="Audit trail"><table>
            <thead><tr><th>When</th><th>What</th><th>Item</th><th>Note</th></tr></thead><tbody>${accesses.map(row)}</tbody>
          </table></div>`
        : html`<p class="muted">Nothing has been revealed or changed.</p>`}<//>
  <//>`;
}
