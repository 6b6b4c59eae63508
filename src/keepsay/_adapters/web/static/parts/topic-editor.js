// Edits a topic fact by fact, and writes the changes into its Markdown.
import { put } from "../lib/api.js";
import { useKeptFields } from "../lib/drafts.js";
import { html, useRef, useState } from "../lib/html.js";
import { submitting, useAction } from "../lib/load.js";
import { tell } from "../lib/state.js";
import { Button, Field, Problem, Section } from "./basics.js";

const MARK = / \^([a-z]{20})$/;

export const topicDraft = (id) => `topic ${id}`;

export function TopicEditor({ copy, onDone }) {
  const form = useRef();
  const discard = useKeptFields(topicDraft(copy.id), form);
  const finish = () => {
    discard();
    onDone();
  };
  const { run, busy, error } = useAction(async (fields) => {
    await put(`topics/${copy.id}`, { text: edited(copy, fields) });
    finish();
    tell("The topic is saved.");
  });
  return html`<form class="editor" ref=${form} onSubmit=${submitting(run)}>
    <${Field} label="Title"><input name="title" required defaultValue=${copy.title} /><//>
    ${copy.sections.map((section) => html`<${Lines} ...${section} />`)}
    <${Problem} error=${error} />
    <div class="row apart">
      <span class="muted small">Change a fact to correct it, or clear it to make it outdated. Nothing is lost.</span>
      <div class="row">
        <${Button} onClick=${finish}>Cancel<//><${Button} type="submit" look="primary" aria-busy=${busy}>Save<//>
      </div>
    </div>
  </form>`;
}

function Lines({ heading, records }) {
  const [blanks, setBlanks] = useState(1);
  const fact = ({ id, text }) =>
    html`<li><textarea name=${id} rows="1" dir="auto" aria-label="Fact" placeholder="This will be outdated" defaultValue=${text} /></li>`;
  const blank = (_, place) =>
    html`<li>
      <textarea name="after/${records.at(-1).id}/${place}" rows="1" dir="auto" aria-label="New fact" placeholder="Add a fact"
        onInput=${() => setBlanks(Math.max(blanks, place + 2))} />
    </li>`;
  return html`<${Section} title=${heading}><ul class="list">${records.map(fact)}${Array.from({ length: blanks }, blank)}</ul><//>`;
}

function edited({ text, sections }, fields) {
  const plain = (value) => value.replace(/\r\n?/g, "\n").trim();
  const escaped = (value) =>
    plain(value)
      .replace(/[!-/:-@[-`{-~]/g, "\\$&")
      .replaceAll("\n", "<br>");
  const before = new Map(sections.flatMap(({ records }) => records.map((record) => [record.id, plain(record.text)])));
  const additions = Object.entries(fields).filter(([name, value]) => name.startsWith("after/") && plain(value));
  const lines = text.split("\n").flatMap((line) => {
    if (line.startsWith("# ")) return `# ${escaped(fields.title)}`;
    const id = line.match(MARK)?.[1];
    if (!before.has(id)) return line;
    const now = plain(fields[id]);
    const added = additions.filter(([name]) => name.includes(id)).map(([, value]) => `- ${escaped(value)}`);
    return [now === before.get(id) ? line : now && `- ${escaped(now)} ^${id}`, ...added];
  });
  return lines.join("\n");
}
