// The store's users, keys and shared memories.
import { get, post, remove, segment } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { useLoad, usePages } from "../lib/load.js";
import { caller, may, tell } from "../lib/state.js";
import { counted, day, moment, size } from "../lib/words.js";
import { Button, Field, Loaded, Page, Paged, Section } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";

const KEYS_AT_ONCE = 50;
const SCOPES = { read: "Read", write: "Write and forget", reveal: "Reveal secrets" };

export function Administration() {
  const [made, setMade] = useState(null);
  const none = html`<p class="muted">Nobody has stored anything yet.</p>`;
  return html`<${Page} title="Users and keys" actions=${may("write") && html`<${NewKey} onMade=${setMade} />`}>
    ${
      made &&
      html`<div class="card stack" role="status">
        <p>Copy the new key now. It is not shown again.</p>
        <div class="row apart"><code class="secret">${made.token}</code><${Button} onClick=${() => setMade(null)}>Done<//></div>
      </div>`
    }
    <${Section} title="Users">
      <${Paged} from=${usePages("users")} empty=${none}>${(users) =>
        html`<ul class="list" aria-label="Users">${users.map((user) => html`<${User} key=${user.name} ...${user} />`)}</ul>`}<//>
    <//>
    <${Loaded} from=${useLoad(() => get("keys"))}>${(keys) => html`<${Keys} of=${keys} /><${SharedMemories} keys=${keys} />`}<//>
  <//>`;
}

function User({ name, events, size: bytes, last_active }) {
  const destroy = async ({ typed }) => {
    if (typed !== name) throw new Error("That is not the user's name, so nothing was deleted.");
    await remove(`users/${segment(name)}`);
    tell(`Deleted ${name}.`);
  };
  return html`<li class="entry">
    <div>
      <b dir="auto">${name}</b>
      <span class="meta">
        <span>${counted(events, "entry", "entries")}</span><span>${size(bytes)}</span>
        ${last_active && html`<span>Last added to on ${moment(last_active)}</span>`}
      </span>
    </div>
    ${
      may("write") &&
      html`<${Ask} label="Delete ${name}" icon="trash" iconOnly destroys title="Delete ${name}?" verb="Delete for good" does=${destroy}>
        <p class="muted">Their memory, vault and keys are destroyed. This cannot be undone.</p>
        <${Field} label="Type the user's name"><input name="typed" required autocomplete="off" /><//>
      <//>`
    }
  </li>`;
}

function Keys({ of }) {
  const [count, setCount] = useState(KEYS_AT_ONCE);
  const row = ({ id, user, label, scopes, shared, created_at }) =>
    html`<li class="entry" key=${id}>
      <div>
        <b dir="auto">${user ?? "Administrator"}${label && `: ${label}`}</b>
        <span class="meta">
          <span>May ${scopes.join(", ")}</span>
          ${Object.entries(shared).map(([name, access]) => html`<span class="tag">${access === "write" ? "Writes to" : "Reads"} ${name}</span>`)}
          ${created_at && html`<span>Made on ${day(created_at)}</span>`}
        </span>
      </div>
      ${
        may("write") &&
        html`<${Ask} label="Revoke" destroys title="Revoke this key?" does=${() => remove(`keys/${id}`).then(() => tell("Revoked."))}>
          <p class="muted">Whoever holds it is refused from now on. No memory is lost.</p>
        <//>`
      }
    </li>`;
  return html`<${Section} title="Keys">
    ${of.length ? html`<ul class="list" aria-label="Keys">${of.toReversed().slice(0, count).map(row)}</ul>` : html`<p class="muted">There is only the server's own token.</p>`}
    ${of.length > count && html`<div class="more"><${Button} onClick=${() => setCount(count + KEYS_AT_ONCE)}>Show more keys<//></div>`}
  <//>`;
}

/** A memory is shared by being named in somebody's key. */
function SharedMemories({ keys }) {
  const grants = keys.flatMap(({ user, shared }) =>
    Object.entries(shared).map(([name, access]) => ({ name, access, user })),
  );
  const holders = (all, access) => [...new Set(all.filter((each) => each.access === access).map(({ user }) => user))];
  const row = ([name, all]) =>
    html`<tr key=${name}><td>${name}</td>${["read", "write"].map((access) => html`<td>${holders(all, access).join(", ") || "Nobody"}</td>`)}</tr>`;
  return html`<${Section} title="Shared memories">
    ${
      grants.length
        ? html`<div class="table"><table>
            <thead><tr><th>Memory</th><th>Only read by</th><th>Read and written by</th></tr></thead>
            <tbody>${[...Map.groupBy(grants, ({ name }) => name)].map(row)}</tbody>
          </table></div>`
        : html`<p class="muted">None. To share a user's memory, name it in somebody else's key.</p>`
    }
  <//>`;
}

function NewKey({ onMade }) {
  const make = async ({ user, label, reads, writes, ...ticked }) => {
    const named = (list, access) => list.split(",").flatMap((name) => (name.trim() ? [[name.trim(), access]] : []));
    const shared = Object.fromEntries([...named(reads, "read"), ...named(writes, "write")]);
    onMade(await post("keys", { user: user.trim(), label: label.trim() || null, scopes: Object.keys(ticked), shared }));
  };
  const scope = (name) =>
    html`<label class="check"><input type="checkbox" name=${name} defaultChecked=${name !== "reveal"} />${SCOPES[name]}</label>`;
  return html`<${Ask} label="New key" icon="plus" look="primary" title="Make a key" verb="Make the key" does=${make}>
    <${Field} label="For the user"><input name="user" required autocomplete="off" /><//>
    <${Field} label="Label (optional)"><input name="label" autocomplete="off" /><//>
    <div class="row" role="group" aria-label="It may">${caller.value.scopes.map(scope)}</div>
    <${Field} label="Shared memories that it reads (optional)"><input name="reads" placeholder="acme, wiki" autocomplete="off" /><//>
    <${Field} label="Shared memories that it also writes to (optional)"><input name="writes" autocomplete="off" /><//>
  <//>`;
}
