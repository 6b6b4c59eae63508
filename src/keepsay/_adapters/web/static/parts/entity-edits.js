// Renaming, merging and splitting an entity. Namesakes share their words, so every request goes by id.
import { go, here } from "../lib/address.js";
import { get, post, request } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { useLoad, usePages } from "../lib/load.js";
import { caller, tell } from "../lib/state.js";
import { counted, isUser } from "../lib/words.js";
import { Field, Loaded, Paged } from "./basics.js";
import { Choices, ticked } from "./choices.js";
import { Ask } from "./dialog.js";

const CANDIDATES = 8;
const NAME_CHARACTERS = 100;

async function edit(verb, body, notice) {
  const entity = await post(`graph/${verb}`, body);
  go(here({ of: entity.id }));
  tell(notice);
}

export function Rename({ entity }) {
  const rename = async ({ to }) => {
    if (isUser(entity.name))
      await request("PATCH", "profile", { names: [...new Set([to.trim(), ...caller.value.profile.names])] });
    else await post("graph/rename", { entity: entity.id, to });
    tell("Renamed. The old name still finds it.");
  };
  return html`<${Ask} label="Rename" icon="pencil" title="Rename ${entity.name}" does=${rename}>
    <${Field} label="Name"><input name="to" required maxlength=${NAME_CHARACTERS} defaultValue=${entity.name} /><//>
  <//>`;
}

export function Merge({ entity }) {
  const merge = async ({ into }) => {
    if (!into) throw new Error("Choose the one to merge it with.");
    await edit("merge", { entity: entity.id, into }, "Merged.");
  };
  return html`<${Ask} label="Merge" icon="merge" title="Who or what else is ${entity.name}?" does=${merge}>
    <${Candidates} except=${entity.id} />
    <p class="muted">The two become one, under the name that you choose. A split parts them again.</p>
  <//>`;
}

function Candidates({ except }) {
  const [containing, setContaining] = useState("");
  const found = useLoad(() => get("graph/entities", { containing, limit: CANDIDATES }), [containing]);
  const choice = ({ id, name, type, mentions, aliases }) =>
    html`<li key=${id}><label class="check">
      <input type="radio" name="into" value=${id} /><b>${name}</b> ${[type, counted(mentions, "mention"), ...aliases].join(" · ")}
    </label></li>`;
  return html`
    <${Field} label="Find a name"><input type="search" onInput=${({ target }) => setContaining(target.value.trim())} /><//>
    <${Loaded} from=${found}>${({ items }) => {
      const others = items.filter((each) => each.id !== except);
      return others.length
        ? html`<fieldset class="choices"><legend class="label">The same as</legend><ul class="list effects">${others.map(choice)}</ul></fieldset>`
        : html`<p class="muted">No other name has these letters.</p>`;
    }}<//>`;
}

export function Split({ entity, names }) {
  const split = async (fields) => {
    const memories = ticked(fields);
    if (!memories.length && names.length === 1)
      throw new Error("Tick the messages that mean someone or something else.");
    await edit("split", { name: fields.name ?? entity.id, memories }, "Split off. This is the new one.");
  };
  return html`<${Ask} label="Split" icon="split" title="Split ${entity.name} in two" does=${split}>
    ${
      names.length > 1 &&
      html`<${Field} label="Which name? With no message ticked, all of its mentions are split off">
        <select name="name">${names.map(({ id, text }) => html`<option value=${id} selected=${id === entity.id}>${text}</option>`)}</select>
      <//>`
    }
    <${Mentions} id=${entity.id} />
  <//>`;
}

const Mentions = ({ id }) =>
  html`<div class="scrolling"><${Paged} from=${usePages("graph/timeline", { of: id, newest_first: true })}>
    ${(events) => html`<${Choices} label="Messages that mean someone or something else" of=${events} />`}
  <//></div>`;
