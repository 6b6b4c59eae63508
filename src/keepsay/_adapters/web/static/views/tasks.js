import { link } from "../lib/address.js";
import { get } from "../lib/api.js";
import { html, useState } from "../lib/html.js";
import { useLoad, usePages } from "../lib/load.js";
import { capital, counted, moment, shortened } from "../lib/words.js";
import { Button, Empty, Icon, Loaded, Page, Paged, Section } from "../parts/basics.js";
import { Memories } from "../parts/memory.js";
import { Plain } from "../parts/text.js";

const NODES_AT_ONCE = 100;
const TITLE_CHARACTERS = 100;
const OPEN_UP_TO = 12;
const LOOKS = { open: "", succeeded: "good", failed: "bad" };

export const Tasks = ({ item }) => (item ? html`<${Task} id=${item} />` : html`<${Listing} />`);

const Progress = ({ task }) =>
  html`<span class="meta">
    <span class="tag ${LOOKS[task.status]}">${capital(task.status)}</span>
    <span>${counted(task.steps, "step")} on the active path</span><time>${moment(task.updated_at)}</time>
  </span>`;

function Listing() {
  const empty = html`<${Empty} icon="list-tree" title="No tasks yet">
    When an agent works with <code>memory.task(goal)</code>, its steps and its dead ends appear here.
  <//>`;
  const row = (task) =>
    html`<li><a class="memory" href=${link(`tasks/${task.id}`)}>
      <span class="excerpt"><${Plain} text=${shortened(task.goal, 300)} /></span><${Progress} task=${task} />
    </a></li>`;
  return html`<${Page} title="Tasks" about="What agents did, what they gave up, and why.">
    <${Paged} from=${usePages("tasks")} empty=${empty}>${(tasks) => html`<ul class="list">${tasks.map(row)}</ul>`}<//>
  <//>`;
}

function Task({ id }) {
  const loaded = useLoad(() => Promise.all([get(`tasks/${id}`), get(`tasks/${id}/tree`)]), [id]);
  const task = loaded.data?.[0];
  const isLong = task?.goal.length > TITLE_CHARACTERS;
  return html`<${Page} title=${task && !isLong ? html`<${Plain} text=${task.goal} />` : "Task"} about=${task && html`<${Progress} task=${task} />`}
    back=${{ href: link("tasks"), label: "Tasks" }}>
    ${isLong && html`<${Section} title="Goal"><p class="goal verbatim" dir="auto"><${Plain} text=${task.goal} /></p><//>`}
    ${task && task.status !== "open" && html`<${Lessons} id=${task.id} />`}
    <${Loaded} from=${loaded}>${([, tree]) =>
      tree.length
        ? html`<div class="card"><${Path} nodes=${tree} /></div>`
        : html`<${Empty} icon="list-tree" title="No steps yet">The agent has not recorded an action.<//>`}<//>
  <//>`;
}

/** What the task left in long-term memory, each in its latest wording. */
function Lessons({ id }) {
  const latest = async (event) => (await get(`memories/${event.id}/history`)).at(-1);
  const load = async () => Promise.all((await get("events", { source: `task:${id}` })).items.map(latest));
  return html`<${Loaded} from=${useLoad(load, [id])}>${(lessons) =>
    lessons.length > 0 && html`<${Section} title="What was learned"><${Memories} of=${lessons} /><//>`}<//>`;
}

function Path({ nodes }) {
  const [count, setCount] = useState(NODES_AT_ONCE);
  const node = (each) =>
    html`<li key=${each.id} class="${each.kind} ${each.abandoned ? "abandoned" : ""}">
      ${each.kind === "step" ? html`<${Step} ...${each} />` : html`<${Group} node=${each} startsOpen=${nodes.length <= OPEN_UP_TO} />`}
    </li>`;
  return html`
    ${nodes.length > count && html`<${Button} look="link" onClick=${() => setCount(count + NODES_AT_ONCE)}>Show earlier steps<//>`}
    <ol class="path">${nodes.slice(-count).map(node)}</ol>`;
}

const Step = ({ text, observation, failed, side_effects }) =>
  html`<div class="row">
      <span><${Plain} text=${text} /></span>
      ${failed && html`<span class="tag bad">Failed</span>`}
      ${side_effects && html`<span class="tag warning">Side effects</span>`}
    </div>
    ${observation && html`<p class="observation"><${Plain} text=${observation} /></p>`}`;

function Group({ node, startsOpen }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return html`<details open=${isOpen} onToggle=${({ target }) => setOpen(target.open)}>
    <summary>
      <span>${node.kind === "branch" && html`<span class="tag warning">Abandoned</span>`} <${Plain} text=${node.text} /></span>
      <${Icon} name="chevron-right" />
    </summary>
    ${node.problems.map((problem) => html`<p class="observation">Check failed: ${problem}</p>`)}
    ${isOpen && html`<${Path} nodes=${node.children} />`}
  </details>`;
}
