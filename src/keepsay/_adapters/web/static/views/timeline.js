import { go, link } from "../lib/address.js";
import { get } from "../lib/api.js";
import { html } from "../lib/html.js";
import { submitting, useLoad, usePages } from "../lib/load.js";
import { clock, longDay, runs } from "../lib/words.js";
import { Button, Empty, Field, Page, Paged } from "../parts/basics.js";
import { Memories } from "../parts/memory.js";

const ID = /^[a-z]{20}$/;

export function Timeline({ options: { of, until } }) {
  const pages = usePages("graph/timeline", { of, until, newest_first: true });
  // A link names an entity by its id, which is kept for as long as its name stands in the field.
  const name = useLoad(async () => (ID.test(of) ? (await get(`graph/entities/${of}`)).name : of), [of]).data ?? of;
  const show = (fields) => go(link("timeline", { ...fields, of: fields.of === name ? of : fields.of }));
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
    <form class="filters" key="${name}/${until}" onSubmit=${submitting(show)}>
      <${Field} label="About"><input name="of" placeholder="Any name" defaultValue=${name} /><//>
      <${Field} label="Before"><input name="until" type="date" defaultValue=${until} /><//>
      <${Button} type="submit">Show<//>
    </form>
    <${Paged} from=${pages} empty=${empty}>${days}<//>
  <//>`;
}
