import { go, link } from "../lib/address.js";
import { html } from "../lib/html.js";
import { submitting, usePages } from "../lib/load.js";
import { clock, longDay, runs } from "../lib/words.js";
import { Button, Empty, Field, Page, Paged } from "../parts/basics.js";
import { Memories } from "../parts/memory.js";

export function Timeline({ options: { of, until } }) {
  const pages = usePages(of ? "graph/timeline" : "events", { of, until, newest_first: true });
  const empty = html`<${Empty} icon="clock" title="Nothing was said">
    ${of || until ? "Try another name or a later day." : "What you say and import appears here, day by day."}
  <//>`;
  const days = (events) =>
    html`<ol class="days">
      ${runs(events, (event) => longDay(event.at)).map(
        ([label, said]) => html`<li key=${label}><h2>${label}</h2><${Memories} of=${said} when=${clock} /></li>`,
      )}
    </ol>`;
  return html`<${Page} title="Timeline" about="Everything as it was said, newest first.">
    <form class="filters" key="${of}/${until}" onSubmit=${submitting((fields) => go(link("timeline", fields)))}>
      <${Field} label="About"><input name="of" placeholder="Any name" defaultValue=${of} /><//>
      <${Field} label="Before"><input name="until" type="date" defaultValue=${until} /><//>
      <${Button} type="submit">Show<//>
    </form>
    <${Paged} from=${pages} empty=${empty}>${days}<//>
  <//>`;
}
