// Memories to tick in a form.
import { html } from "../lib/html.js";
import { Excerpt } from "./memory.js";

const TICK = "tick/";

export const Choices = ({ label, of }) =>
  html`<fieldset class="choices">
    <legend class="label">${label}</legend>
    <ul class="list effects">
      ${of.map((each) => html`<li key=${each.id}><label class="check"><input type="checkbox" name=${TICK + each.id} /><${Excerpt} of=${each} /></label></li>`)}
    </ul>
  </fieldset>`;

/** The ids that are ticked among a form's fields. */
export const ticked = (fields) =>
  Object.keys(fields)
    .filter((name) => name.startsWith(TICK))
    .map((name) => name.slice(TICK.length));
