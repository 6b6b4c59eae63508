// A reply cites a memory by the start of its id in square brackets. Each citation becomes a numbered link.
import { here } from "../lib/address.js";
import { createContext, html, useContext } from "../lib/html.js";
import { day, shortened } from "../lib/words.js";

export const CITATION = / ?\[[a-z]{5,20}(?:[,;] ?[a-z]{5,20}){0,20}\]/g;
const HALF_ARRIVED = / ?\[[a-z,; ]{0,100}$/;
const PREVIEW_CHARACTERS = 160;

const Cited = createContext([]);

const references = (text) => text.match(/[a-z]+/g);
const named = (reference, hits) =>
  hits.find((hit) => hit.id.startsWith(reference)) ??
  hits.find((hit) => hit.sources.some((id) => id.startsWith(reference)));

export const withoutHalfCitation = (text) => text.replace(HALF_ARRIVED, "");

/** Within it, the citations of `hits` are links, numbered in the order in which `text` has them. */
export function Citing({ text, hits, children }) {
  const cited = (text.match(CITATION) ?? []).flatMap(references).map((reference) => named(reference, hits));
  return html`<${Cited.Provider} value=${[...new Set(cited.filter(Boolean))]}>${children}<//>`;
}

/** Words in brackets that name nothing recalled stay as they were written. */
export function Citation({ text }) {
  const cited = useContext(Cited);
  const hits = new Set(references(text).map((reference) => named(reference, cited)));
  hits.delete(undefined);
  if (!hits.size) return text;
  return [...hits].map((hit) => html`<${Link} hit=${hit} number=${cited.indexOf(hit) + 1} />`);
}

const Link = ({ hit, number }) =>
  html`<a class="citation" href=${here({ open: hit.id })} aria-label="Source ${number}"
    title="${day(hit.at)}: ${shortened(hit.text, PREVIEW_CHARACTERS)}">${number}</a>`;
