import { go, link } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { draft } from "../lib/drafts.js";
import { html, useEffect, useState } from "../lib/html.js";
import { submitting, useLoad } from "../lib/load.js";
import { may } from "../lib/state.js";
import { counted, day } from "../lib/words.js";
import { Button, Empty, Icon, Loaded, Page, Section } from "../parts/basics.js";
import { Excerpt, Memories } from "../parts/memory.js";
import { Plain } from "../parts/text.js";
import { TopicEditor, topicDraft } from "../parts/topic-editor.js";
import { Arrange } from "../parts/topic-edits.js";

const TOPICS_AT_ONCE = 120;

export const Topics = ({ item, options }) =>
  item ? html`<${Document} id=${item} />` : html`<${Shelf} words=${options.q} />`;

/** With a `kind`, only the topics that hold records of it: current ones, or `outdated` ones too. */
export function EachTopic({ look, kind, outdated, children }) {
  const [count, setCount] = useState(TOPICS_AT_ONCE);
  const load = async () => (await get("topics", { kind })).filter((topic) => !kind || outdated || topic.facts);
  return html`<${Loaded} from=${useLoad(load, [kind, outdated])}>${(topics) =>
    topics.length
      ? html`<ul class=${look}>${topics.slice(0, count).map(children)}</ul>
          ${topics.length > count && html`<div class="more"><${Button} onClick=${() => setCount(count + TOPICS_AT_ONCE)}>Show more<//></div>`}`
      : html`<${Empty} icon="book-open" title=${kind ? "No topic holds this kind" : "No topics yet"}>Keepsay files facts under topics as it learns them.<//>`}<//>`;
}

function Shelf({ words }) {
  const card = (topic) =>
    html`<li><a class="card" href=${link(`topics/${topic.id}`)}>
      <h2 dir="auto">${topic.title}</h2>
      <p class="muted" dir="auto"><${Plain} text=${topic.summary} /></p>
      <span class="meta"><b>${counted(topic.facts, "fact")}</b>${day(topic.updated_at)}</span>
    </a></li>`;
  return html`<${Page} title="Topics" about="Memory as documents that you can read and edit.">
    <form class="searchbox" role="search" onSubmit=${submitting((fields) => go(link("topics", fields)))}>
      <${Icon} name="search" /><input name="q" type="search" aria-label="Find in topics" placeholder="Find in topics" defaultValue=${words} />
    </form>
    ${words ? html`<${Matches} words=${words} />` : html`<${EachTopic} look="cards">${card}<//>`}
  <//>`;
}

function Matches({ words }) {
  const pattern = words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const line = (match) =>
    html`<li><a class="memory" href=${link(`topics/${match.topic_id}`, { open: match.record_id })}>
      <${Excerpt} of=${match} /><span class="meta"><b>${match.title}</b>${match.heading}</span>
    </a></li>`;
  return html`<${Loaded} from=${useLoad(() => post("topics/grep", { pattern }), [pattern])}>${(matches) =>
    matches.length
      ? html`<ul class="list">${matches.map(line)}</ul>`
      : html`<${Empty} icon="search" title="No topic has these words">
          <a href=${link("search", { q: words })}>Search by meaning</a> instead.
        <//>`}<//>`;
}

function Document({ id }) {
  const loaded = useLoad(() => get(`topics/${id}`), [id]);
  // The editor keeps the copy that it started from, whatever is loaded meanwhile.
  const [copy, setCopy] = useState(null);
  useEffect(() => {
    if (loaded.data && !copy && draft(topicDraft(id))) setCopy(loaded.data);
  }, [loaded.data]);
  const edit =
    may("write") &&
    loaded.data &&
    !copy &&
    html`<${Button} icon="pencil" onClick=${() => setCopy(loaded.data)}>Edit<//><${Arrange} topic=${loaded.data} />`;
  return html`<${Page} title=${loaded.data?.title ?? "Topic"} back=${{ href: link("topics"), label: "Topics" }}>
    ${edit && html`<div class="row">${edit}</div>`}
    ${copy ? html`<${TopicEditor} copy=${copy} onDone=${() => setCopy(null)} />` : html`<${Loaded} from=${loaded}>${Reading}<//>`}
  <//>`;
}

const Reading = ({ sections, history, related }) => [
  sections.map(({ heading, records }) => html`<${Section} title=${heading}><${Memories} of=${records} brief /><//>`),
  history.length > 0 && html`<${Section} title="No longer true"><${Memories} of=${history} brief /><//>`,
  related.length > 0 &&
    html`<${Section} title="Related topics">
      <div class="row">${related.map(({ id, title }) => html`<a class="chip" href=${link(`topics/${id}`)}>${title}</a>`)}</div>
    <//>`,
];
