// Correcting, restoring and forgetting one memory.
import { open } from "../lib/address.js";
import { post } from "../lib/api.js";
import { html } from "../lib/html.js";
import { tell } from "../lib/state.js";
import { Action, Field } from "./basics.js";
import { Ask } from "./dialog.js";
import { Effects, forgetAll } from "./forgetting.js";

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
    await forgetAll([memory.id, ...Object.keys(ticked)]);
    // The panel must be shut before the page refreshes, or it would ask for what is gone.
    await new Promise((resolve) => {
      addEventListener("hashchange", resolve, { once: true });
      open(null);
    });
    tell("Forgotten.");
  };
  return html`<${Ask} label="Forget" icon="trash" title="Forget this for good?" verb="Forget for good" destroys does=${forget}>
    <p class="muted">This cannot be undone. If it is only out of date, correct it instead.</p>
    <${Effects} ids=${[memory.id]} />
  <//>`;
}
