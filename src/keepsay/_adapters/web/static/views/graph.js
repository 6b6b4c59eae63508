// Who and what memory is about. One entity is in the centre, and every link names it by its id.
import { go, here, link } from "../lib/address.js";
import { get } from "../lib/api.js";
import { html, useEffect, useRef, useState } from "../lib/html.js";
import { useLoad } from "../lib/load.js";
import { may } from "../lib/state.js";
import { capital, counted, day, number, period, relation } from "../lib/words.js";
import { Empty, Icon, Loaded, Page, Section } from "../parts/basics.js";
import { Canvas, NODES } from "../parts/canvas.js";
import { Merge, Rename, Split } from "../parts/entity-edits.js";
import { Memories } from "../parts/memory.js";
import { MessageGraph } from "../parts/message-graph.js";
import { Plain } from "../parts/text.js";

const ENTITIES = 12;
const LEGEND = { person: "People", place: "Places", organisation: "Organisations", thing: "Projects and things" };

// On a phone, two steps would be too small to read.
const firstDepth = () => (matchMedia("(width < 46rem)").matches ? "1" : "2");
const centredOn = (id) => here({ of: id, open: null });

export function Graph({ options }) {
  const [containing, setContaining] = useState("");
  const entities = useLoad(() => get("graph/entities", { containing, limit: ENTITIES }), [containing]);
  const first = useLoad(
    async () => options.of ?? (await get("graph/entities", { limit: 1 })).items[0]?.id ?? null,
    [options.of],
  );
  const shown = { ...options, of: options.of ?? first.data, depth: options.depth ?? firstDepth() };
  const chip = ({ id, name, mentions }) =>
    html`<a class="chip" key=${id} href=${centredOn(id)} aria-current=${id === shown.of}>${name}<small>${number(mentions)}</small></a>`;
  const empty = () =>
    html`<${Empty} icon="waypoints" title="Nothing to draw yet">The graph grows as your messages name people, places and things.<//>`;
  return html`<${Page} wide title="Graph" about="People, places and things. Choose one to follow it, or a line for its evidence.">
    <div class="entities">
      <input type="search" aria-label="Find a name" placeholder="Find a name" onInput=${({ target }) => setContaining(target.value.trim())} />
      ${entities.data?.items.map(chip)}
      ${containing && entities.data?.items.length === 0 && html`<span class="muted">No name has these letters.</span>`}
    </div>
    ${shown.of ? html`<${options.show === "messages" ? MessageGraph : Portrait} ...${shown} />` : html`<${Loaded} from=${first}>${empty}<//>`}
  <//>`;
}

function Portrait({ of, depth, open }) {
  const loaded = useLoad(() => get("graph/portrait", { of, depth, limit: NODES }), [of, depth]);
  const portrait = loaded.data;
  const [heading, firstOf] = [useRef(), useRef(of)];
  // The link that led to another centre goes with the old one, so the reader is taken to the new one.
  useEffect(() => {
    if (firstOf.current === of) firstOf.current = null;
    else heading.current.focus();
  }, [of]);
  const choose = ({ id, event }) => go(event ? here({ open: event }) : centredOn(id));
  return html`
    <div class="stack">
      <div class="row apart heading" tabindex="-1" ref=${heading}>${portrait && html`<${Heading} ...${portrait} />`}</div>
      <${Canvas} from=${loaded} elementsOf=${elementsOf} depth=${depth} opened=${open} onChoose=${choose} centre=${portrait?.entities[0].id}>
        ${Object.entries(LEGEND).map(([type, label]) => html`<span class="kind ${type}">${label}</span>`)}
      <//>
    </div>
    ${portrait && html`<${InWords} ...${portrait} />`}`;
}

function Heading({ entities: [entity], names }) {
  const aliases = entity.aliases.length > 0 && `Also: ${entity.aliases.join(", ")}`;
  return html`
    <div>
      <h2 dir="auto">${entity.name}</h2>
      <p class="meta">${[capital(entity.type), counted(entity.mentions, "mention"), aliases].map((each) => each && html`<span>${each}</span>`)}</p>
    </div>
    <div class="row">
      <a class="button quiet" href=${link("timeline", { of: entity.id })}><${Icon} name="clock" />Its timeline</a>
      ${may("write") && [Rename, Merge, Split].map((Edit) => html`<${Edit} entity=${entity} names=${names} />`)}
    </div>`;
}

/** One edge for each pair: that of its first relation, which is a current one if there is any. The nearest come first. */
function elementsOf({ entities, relations, company }) {
  const places = new Map(entities.map(({ id }, place) => [id, place]));
  const pairs = Map.groupBy(relations, (each) => [each.source, each.target].sort().join());
  const stated = [...pairs.values()].map(([first, ...others]) => {
    const [source, target] = [first.source, first.target].sort((one, other) => places.get(one) - places.get(other));
    return {
      source,
      target,
      type: "relation",
      label: `${relation(first)}${others.length ? `, and ${others.length} more` : ""}\n${period(first)}`,
      pointsBack: source !== first.source,
      ended: Boolean(first.until),
      event: first.sources[0],
    };
  });
  const together = company.map(({ entity, event }) => ({
    source: entities[0].id,
    target: entity,
    type: "company",
    event,
  }));
  const edges = [...stated, ...together].sort((one, other) => places.get(one.source) - places.get(other.source));
  return {
    nodes: entities.map(({ id, name, type }) => ({ id, type, label: name })),
    edges: edges.map((edge) => ({ ...edge, isBranch: edges.find((each) => each.target === edge.target) === edge })),
  };
}

/** All that is drawn, for a keyboard or a screen reader too, and what is known of the centre. */
function InWords({ entities, relations, company, records, truncated }) {
  const [centre] = entities;
  const names = new Map(entities.map((each) => [each.id, each.name]));
  const named = (id) => (id === centre.id ? centre.name : html`<a href=${centredOn(id)}>${names.get(id)}</a>`);
  const line = (claim, when, event, evidence) =>
    html`<li>
      <div class="row apart"><b dir="auto">${claim}</b><small>${when}</small></div>
      <a class="evidence" dir="auto" href=${here({ open: event })}><${Plain} text=${evidence} /></a>
    </li>`;
  const stated = (each) =>
    line(
      [named(each.source), ` ${relation(each)} `, named(each.target)],
      period(each, day),
      each.sources[0],
      `“${each.evidence}”`,
    );
  const together = ({ entity, event, at }) => line(named(entity), day(at), event, "The last such message");
  const list = (title, items, show) =>
    items.length > 0 && html`<${Section} title=${title}><ul class="list relations">${items.map(show)}</ul><//>`;
  return html`<div class="columns">
    <div class="stack">
      ${list("Relations", relations, stated)}
      ${list(`Named with or by ${centre.name}`, company, together)}
      ${truncated && html`<p class="muted small">These are the nearest ${NODES}. Find any other by its name.</p>`}
    </div>
    ${records.length > 0 && html`<${Section} title="Known about ${centre.name}"><${Memories} of=${records} /><//>`}
  </div>`;
}
