import { go, link } from "../lib/address.js";
import { post } from "../lib/api.js";
import { html } from "../lib/html.js";
import { submitting, useLoad } from "../lib/load.js";
import { capital, counted, KINDS } from "../lib/words.js";
import { Button, Empty, Field, Icon, Loaded, Page, Section } from "../parts/basics.js";
import { MemoryLink } from "../parts/memory.js";

const HITS = 20;
const SIGNALS_SHOWN = 6;
const DATES = { since: "From", until: "Before", as_of: "As of" };

export function Search({ options: { q, kind, speaker, since, until, as_of } }) {
  const filters = { kind, speaker, since, until, as_of };
  const hits = useLoad(
    async () => (q ? post("search", { query: q, limit: HITS, explain: true, ...filters }) : null),
    [q, filters],
  );
  const search = (fields) => go(link("search", fields));
  return html`<${Page} title="Search">
    <form role="search" onSubmit=${submitting(search)}>
      <div class="searchbox">
        <${Icon} name="search" />
        <input key=${q} name="q" type="search" aria-label="Search" placeholder="Words, or a question" autofocus=${!q} defaultValue=${q} />
        <${Button} type="submit" look="primary">Search<//>
      </div>
      <${Filters} given=${filters} />
    </form>
    <${Loaded} from=${hits}>${(found) => html`<${Hits} found=${found} asOf=${as_of} />`}<//>
  <//>`;
}

function Filters({ given }) {
  const kinds = [
    ["", "Any"],
    ["event", "Messages"],
    ...Object.entries(KINDS).map(([kind, { label }]) => [kind, label]),
  ];
  const apply = ({ target }) => target.form.requestSubmit();
  // A date changes with each digit typed, so it waits for the field to be left.
  const typed = (name) => ({
    key: given[name],
    defaultValue: given[name],
    onBlur: (event) => event.target.value !== (given[name] ?? "") && event.target.form?.isConnected && apply(event),
  });
  return html`<details class="sources" open=${Object.values(given).some(Boolean)}>
    <summary><${Icon} name="chevron-right" />Filters, and “as of” a day</summary>
    <div class="filters">
    <${Field} label="Kind">
      <select name="kind" value=${given.kind ?? ""} onChange=${apply}>
        ${kinds.map(([kind, label]) => html`<option value=${kind}>${label}</option>`)}
      </select>
    <//>
    <${Field} label="Said by"><input name="speaker" placeholder="Anyone" ...${typed("speaker")} /><//>
    ${Object.entries(DATES).map(
      ([name, label]) => html`<${Field} label=${label}><input name=${name} type="date" ...${typed(name)} /><//>`,
    )}
  </div></details>`;
}

function Hits({ found, asOf }) {
  if (!found) {
    return html`<${Empty} icon="search" title="Search by words or by meaning">
      Dates such as “last March” are understood. “As of” shows memory as it stood on an earlier day.
    <//>`;
  }
  const weak = found.filter((hit) => hit.explanation?.relevant === false);
  const fitting = found.filter((hit) => !weak.includes(hit));
  const then = asOf ? `, as memory stood on ${asOf}` : "";
  return [
    fitting.length
      ? html`<${Section} title="${counted(fitting.length, "match", "matches")}, best first${then}"><${List} of=${fitting} /><//>`
      : html`<${Empty} icon="search" title="Nothing fits${then}">Try other words, or fewer filters.<//>`,
    weak.length > 0 &&
      html`<details class="sources weak">
        <summary><${Icon} name="chevron-right" />${counted(weak.length, "weak hit")}, probably about something else</summary>
        <${List} of=${weak} />
      </details>`,
  ];
}

const List = ({ of }) =>
  html`<ol class="list hits">${of.map((hit) => html`<li><${MemoryLink} of=${hit} /><${Why} ...${hit.explanation} /></li>`)}</ol>`;

function Why({ signals = {}, path = [] }) {
  const strongest = Object.entries(signals)
    .sort(([, one], [, other]) => Math.abs(other) - Math.abs(one))
    .slice(0, SIGNALS_SHOWN);
  return (
    strongest.length > 0 &&
    html`<details class="why">
      <summary>Why this?<${Icon} name="chevron-right" /></summary>
      ${path.length > 0 && html`<p>Reached through ${path.join(" → ")}</p>`}
      <dl>
        ${strongest.map(
          ([name, share]) => html`<dt>${capital(name)}</dt>
            <dd><progress class=${share < 0 ? "against" : ""} value=${Math.abs(share / strongest[0][1])} /></dd>
            <dd>${share.toLocaleString(undefined, { signDisplay: "always", minimumFractionDigits: 1, maximumFractionDigits: 1 })}</dd>`,
        )}
      </dl>
    </details>`
  );
}
