// What forgetting some memories would do, and doing it.
import { get, post } from "../lib/api.js";
import { dropDrafts } from "../lib/drafts.js";
import { html } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { number } from "../lib/words.js";
import { Loaded, Section } from "./basics.js";
import { Excerpt } from "./memory.js";

const EFFECTS = {
  records: "Records that will go",
  events: "Messages that will go",
  blanked: "Messages that will stay, like this",
  restored: "What will be current again",
};
const EFFECTS_SHOWN = 20;

export async function forgetAll(ids) {
  for (const id of ids) await post("forget", { id }).catch(unlessGone);
  // An unsaved edit of a memory holds its words.
  dropDrafts((key, kept) => ids.some((id) => key.includes(id) || kept.includes(id)));
}

// One may have gone with another, as a reply does with the message that it drew on.
function unlessGone(error) {
  if (error.code !== "not_found") throw error;
}

/** In a form, it adds a checkbox for each message that says the same. What is `listed` above it is not offered again. */
export function Effects({ ids, listed = [], withoutRepeats }) {
  const previews = useLoad(() => Promise.all(ids.map((id) => get(`memories/${id}/preview-forget`))), ids);
  return html`<${Loaded} from=${previews}>${(each) => {
    const all = (name) => [...new Map(each.flatMap((effects) => effects[name]).map((one) => [one.id, one])).values()];
    const going = [...ids, ...[...all("records"), ...all("events")].map((one) => one.id)];
    const staying = (name, others = []) => all(name).filter((one) => ![...going, ...others].includes(one.id));
    const shown = {
      records: all("records").filter((one) => !(listed.includes(one.id) && ids.includes(one.id))),
      events: all("events"),
      blanked: staying("blanked"),
      restored: staying("restored"),
    };
    return [
      ...Object.entries(EFFECTS).map(([name, title]) => html`<${Affected} title=${title} of=${shown[name]} />`),
      !withoutRepeats &&
        html`<${Repeats} messages=${staying("repeats", [...listed, ...shown.blanked.map((one) => one.id)])} />`,
    ];
  }}<//>`;
}

const Affected = ({ title, of }) =>
  of.length > 0 &&
  html`<${Section} title=${title}>
    <ul class="list effects">
      ${of.slice(0, EFFECTS_SHOWN).map((each) => html`<li><${Excerpt} of=${each} /></li>`)}
      ${of.length > EFFECTS_SHOWN && html`<li class="muted">and ${number(of.length - EFFECTS_SHOWN)} more</li>`}
    </ul>
  <//>`;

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
