import { withQuery } from "../lib/address.js";
import { get, remove, request, segment } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { caller, may, tell } from "../lib/state.js";
import { counted, day } from "../lib/words.js";
import { Empty, Facts, Field, Loaded, Page } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";

export function Packs() {
  const empty = html`<${Empty} icon="package" title="No packs">
    Add one that you were sent, or make your own with <code>keepsay pack create</code>.
  <//>`;
  return html`<${Page} title="Packs" about="Memory that others have shared. It never replaces your own."
    actions=${may("write") && html`<${Add} />`}>
    <${Loaded} from=${useLoad(() => get("packs"))}>${(packs) =>
      packs.length ? packs.map((pack) => html`<${Pack} key=${pack.name} pack=${pack} />`) : empty}<//>
  <//>`;
}

function Add() {
  const add = async ({ file, fingerprint, passphrase = "" }) => {
    const path = withQuery("packs", { fingerprint: fingerprint.trim() });
    const headers = { "Keepsay-Passphrase": encodeURIComponent(passphrase) };
    const pack = await (await request("POST", path, file, { headers })).json();
    tell(`Added “${pack.title}”.`);
  };
  return html`<${Ask} label="Add a pack" icon="plus" look="primary" title="Add a pack" verb="Add" does=${add}>
    <${Field} label="The pack's file"><input name="file" type="file" required /><//>
    <${Field} label="The author's fingerprint (optional)"><input name="fingerprint" autocomplete="off" /><//>
    ${caller.value.admin && html`<${Field} label="Passphrase, if it is encrypted"><input name="passphrase" type="password" autocomplete="off" /><//>`}
    <p class="muted">Anyone can sign under any name. With a fingerprint, a pack from another key is refused.</p>
  <//>`;
}

const held = ([kind, count]) =>
  kind === "event" ? counted(count, "message") : counted(count, `${kind} memory`, `${kind} memories`);

function Pack({ pack }) {
  const discard = () => remove(`packs/${segment(pack.name)}`).then(() => tell(`Removed “${pack.title}”.`));
  const counts = Object.entries(pack.counts).filter(([, count]) => count);
  return html`<article class="card stack">
    <div class="row apart">
      <h2>${pack.title}</h2>
      ${
        may("write") &&
        html`<${Ask} label="Remove" icon="trash" destroys title="Remove this pack?" verb="Remove the pack" does=${discard}>
          <p class="muted">All that came with “${pack.title}” goes. Your own memories stay as they are.</p>
        <//>`
      }
    </div>
    ${pack.description && html`<p>${pack.description}</p>`}
    <${Facts} of=${{
      "Signed as": pack.author || html`<span class="muted">Anonymous</span>`,
      Fingerprint: html`<code>${pack.fingerprint}</code>`,
      Name: pack.name,
      Version: `${pack.version} (${day(pack.created_at)})`,
      Holds: counts.map(held).join(", "),
      Licence: pack.licence,
    }} />
  </article>`;
}
