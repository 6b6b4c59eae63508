import { get, put } from "../lib/api.js";
import { useDraft } from "../lib/drafts.js";
import { html } from "../lib/html.js";
import { submitting, useAction, useLoad } from "../lib/load.js";
import { may, tell } from "../lib/state.js";
import { number } from "../lib/words.js";
import { Button, Loaded, Page, Problem } from "../parts/basics.js";

const BLOCK_CHARACTERS = 5000;

export const Core = () =>
  html`<${Page} title="Core memory" about="What goes into every conversation, one fact a line. A line that you take out is kept as outdated.">
    <${Block} name="human" title="About you" example="I live in Porto." />
    <${Block} name="persona" title="How the assistant should behave" example="Keep answers short." />
  <//>`;

function Block({ name, title, example }) {
  const stored = useLoad(() => get(`core/${name}`));
  // A draft keeps the version that it began from, though the block may load again beneath it.
  const [draft, setDraft] = useDraft(`core ${name}`);
  const { run, busy, error } = useAction(async ({ text }) => {
    await put(`core/${name}`, { text, version: draft?.version });
    setDraft(null);
    tell("Core memory is saved.");
  });
  return html`<form class="card stack" onSubmit=${submitting(run)}>
    <h2><label for=${name}>${title}</label></h2>
    <${Loaded} from=${stored}>${({ text, version }) => html`
      <textarea id=${name} name="text" class="lines" maxlength=${BLOCK_CHARACTERS} placeholder="For example: ${example}"
        readonly=${!may("write")} value=${draft?.text ?? text}
        onInput=${({ target }) => setDraft({ text: target.value, version: draft?.version ?? version })} />
      <${Problem} error=${error} />
      <div class="row apart">
        <span class="muted small">${number((draft?.text ?? text).length)} of ${number(BLOCK_CHARACTERS)} characters</span>
        <div class="row">
          ${draft && draft.text !== text && html`<${Button} onClick=${() => setDraft(null)}>Discard changes<//>`}
          <${Button} type="submit" look="primary" disabled=${(draft?.text ?? text) === text} aria-busy=${busy}>Save<//>
        </div>
      </div>`}<//>
  </form>`;
}
