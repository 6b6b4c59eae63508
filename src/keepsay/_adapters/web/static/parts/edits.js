// Correcting, restoring and forgetting one memory.
import { open } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { forgotten, tell } from "../lib/state.js";
import { number } from "../lib/words.js";
import { Action, Field, Loaded, Section } from "./basics.js";
import { Ask } from "./dialog.js";
import { Excerpt } from "./memory.js";

const EFFECTS = {
  records: "Records that will go",
  events: "Messages that will go",
  blanked: "Messages that will stay, like this",
  restored: "What will be current again",
};
const EFFECTS_SHOWN = 20;

const spaced = (text) => text.trim().replace(/\s+/g, " ");

export function Correct({ memory }) {
  const correct = async ({ text }) => {
    if (spaced(text) === spaced(memory.text)) return tell("Nothing was changed.");
    open((await post(`memories/${memory.id}/correct`, { text })).id);
    tell("Corrected. The old version is kept in its history.");
  };
  return (
    memory.kind !== "vault" &&
    html`<${Ask} label="Correct" icon="pencil" title="Correct this memory" verb="Save" does=${correct}>
      <${Field} label="What is true"><textarea name="text" rows="4" required defaultValue=${memory.text} /><//>
      <p class="muted">The old version is kept as outdated, so you can undo this.</p>
    <//>`
  );
}

export function Restore({ memory }) {
  const restore = async () => {
    open((await post(`memories/${memory.id}/restore`)).id);
    tell("This is current again. What replaced it stays too.");
  };
  return html`<${Action} icon="undo-2" does=${restore}>Restore<//>`;
}

export function Forget({ memory }) {
  const forget = async (ticked) => {
    const repeats = Object.keys(ticked);
    await post("forget", { id: memory.id });
    for (const id of repeats) await post("forget", { id }).catch(unlessGone);
    for (const id of [memory.id, ...(memory.sources ?? []), ...repeats]) forgotten.add(id);
    // The panel must be shut before the page refreshes, or it would ask for what is gone.
    await new Promise((resolve) => {
      addEventListener("hashchange", resolve, { once: true });
      open(null);
    });
    tell("Forgotten.");
  };
  return html`<${Ask} label="Forget" icon="trash" title="Forget this for good?" verb="Forget for good" destroys does=${forget}>
    <p class="muted">This cannot be undone. If it is only out of date, correct it instead.</p>
    <${Effects} id=${memory.id} />
  <//>`;
}

// A reply goes with the message that it drew on, which may have been ticked too.
function unlessGone(error) {
  if (error.code !== "not_found") throw error;
}

function Repeats({ messages }) {
  const choice = (each) =>
    html`<li key=${each.id}><label class="check"><input type="checkbox" name=${each.id} /><${Excerpt} of=${each} /></label></li>`;
  return (
    messages.length > 0 &&
    html`<${Section} title="Messages that seem to say the same">
      <p class="muted">They stay, unless you tick them.</p>
      <ul class="list effects">${messages.map(choice)}</ul>
    <//>`
  );
}

function Effects({ id }) {
  const preview = useLoad(() => get(`memories/${id}/preview-forget`), [id]);
  return html`<${Loaded} from=${preview}>${(effects) => [
    ...Object.entries(EFFECTS).map(([name, title]) => {
      const affected = effects[name];
      return (
        affected.length > 0 &&
        html`<${Section} title=${title}>
          <ul class="list effects">
            ${affected.slice(0, EFFECTS_SHOWN).map((each) => html`<li><${Excerpt} of=${each} /></li>`)}
            ${affected.length > EFFECTS_SHOWN && html`<li class="muted">and ${number(affected.length - EFFECTS_SHOWN)} more</li>`}
          </ul>
        <//>`
      );
    }),
    html`<${Repeats} messages=${effects.repeats} />`,
  ]}<//>`;
}
