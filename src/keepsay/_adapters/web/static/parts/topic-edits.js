// Renaming, merging and splitting a topic, and moving its facts to another.
import { go, link } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { html } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { tell } from "../lib/state.js";
import { Field, Loaded } from "./basics.js";
import { Choices, ticked } from "./choices.js";
import { Ask } from "./dialog.js";

const TITLE_CHARACTERS = 80;

async function arrange(verb, body, notice) {
  const topic = await post(`topics/${verb}`, body);
  // The page must have left a topic that is now empty before it refreshes.
  if (location.hash !== link(`topics/${topic.id}`)) {
    await new Promise((resolve) => {
      addEventListener("hashchange", resolve, { once: true });
      go(link(`topics/${topic.id}`));
    });
  }
  tell(notice);
}

export function Arrange({ topic }) {
  const facts = topic.sections.flatMap((section) => section.records);
  const choices = html`<div class="scrolling"><${Choices} label="Which facts" of=${facts} /></div>`;
  const rename = ({ title }) => arrange("rename", { topic: topic.id, title }, "Renamed.");
  const move = async (fields) =>
    arrange("move", { facts: someTicked(fields), to: fields.other }, "Moved to this topic.");
  const merge = ({ other }) => arrange("merge", { topic: topic.id, into: other }, "Merged into this topic.");
  const split = async (fields) =>
    arrange("split", { topic: topic.id, facts: someTicked(fields), title: fields.title }, "This is the new topic.");
  return html`
    <${Ask} label="Rename" title="Rename this topic" does=${rename}><${Title} value=${topic.title} /><//>
    <${Ask} label="Move facts" icon="arrow-right-left" title="Move facts to another topic" verb="Move" does=${move}>
      ${choices}<${OtherTopic} label="To" except=${topic.id} />
    <//>
    <${Ask} label="Merge" icon="merge" title="Make this a section of another topic" does=${merge}>
      <${OtherTopic} label="Into" except=${topic.id} />
    <//>
    <${Ask} label="Split" icon="split" title="Make a new topic of some facts" does=${split}>${choices}<${Title} /><//>`;
}

function someTicked(fields) {
  const ids = ticked(fields);
  if (!ids.length) throw new Error("Tick at least one fact.");
  return ids;
}

const Title = ({ value }) =>
  html`<${Field} label="Title"><input name="title" required maxlength=${TITLE_CHARACTERS} defaultValue=${value} /><//>`;

const OtherTopic = ({ label, except }) =>
  html`<${Loaded} from=${useLoad(() => get("topics"))}>${(topics) =>
    html`<${Field} label=${label}>
      <select name="other" required>
        <option value="">Choose a topic</option>
        ${topics.map(({ id, title }) => id !== except && html`<option value=${id}>${title}</option>`)}
      </select>
    <//>`}<//>`;
