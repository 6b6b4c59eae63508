// Remembered text. Markdown is only ever read into tokens, and elements are made of the tokens known here.
import { h, html, useMemo } from "../lib/html.js";
import { Lexer } from "../vendor/marked.js";
import { Icon } from "./basics.js";
import { CITATION, Citation } from "./citations.js";

// Reading Markdown can take quadratic time, so longer text is shown as it was written.
const MAX_MARKDOWN_CHARACTERS = 8000;
const HIDDEN = /(\[vault(?::[a-z]{20})?\]|█+)/;
const CITED = new RegExp(`(?! ?\\[vault\\])(${CITATION.source})`);

/** Plain text, with a label in the place of a sealed value or of forgotten words. */
export const Plain = ({ text }) => text.split(HIDDEN).map((piece, place) => (place % 2 ? standIn(piece) : piece));

const standIn = (piece) =>
  piece.startsWith("[")
    ? html`<span class="sealed"><${Icon} name="lock" />sealed</span>`
    : html`<span class="sealed">forgotten</span>`;

const words = (text) => text.split(CITED).map((piece, place) => h(place % 2 ? Citation : Plain, { text: piece }));

/** Plain text whose citations are links. */
export const Cited = ({ text }) => words(text);

export function Markdown({ text }) {
  const content = useMemo(() => elementsOf(text), [text]);
  return html`<div class="prose" dir="auto">${content}</div>`;
}

function elementsOf(text) {
  try {
    if (text.length <= MAX_MARKDOWN_CHARACTERS) return all(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch (error) {
    if (!/recursion|stack/.test(error.message)) throw error;
  }
  return html`<p class="verbatim">${words(text)}</p>`;
}

const all = (tokens) => tokens.map((token) => (ELEMENTS[token.type] ?? verbatim)(token));
const verbatim = (token) => html`<span class="verbatim"><${Plain} text=${token.raw} /></span>`;
const wrapped = (tag) => (token) => h(tag, null, all(token.tokens));

const ELEMENTS = {
  paragraph: wrapped("p"),
  heading: wrapped("h3"),
  blockquote: wrapped("blockquote"),
  strong: wrapped("strong"),
  em: wrapped("em"),
  del: wrapped("del"),
  space: () => null,
  br: () => h("br"),
  hr: () => h("hr"),
  escape: (token) => token.text,
  text: (token) => (token.tokens ? all(token.tokens) : words(token.text)),
  codespan: (token) => h("code", null, token.text),
  code: (token) => h("pre", null, token.text),
  list: (token) => h(token.ordered ? "ol" : "ul", { start: token.start || null }, token.items.map(wrapped("li"))),
  table: (token) =>
    html`<table>
      <thead><tr>${token.header.map(wrapped("th"))}</tr></thead>
      <tbody>${token.rows.map((cells) => h("tr", null, cells.map(wrapped("td"))))}</tbody>
    </table>`,
  link: (token) =>
    /^https?:\/\//i.test(token.href)
      ? html`<a href=${token.href} title=${token.href} target="_blank" rel="noreferrer">${all(token.tokens)}</a>`
      : verbatim(token),
  // Loading an image would tell its host that this memory was read.
  image: (token) =>
    html`<span class="sealed" title=${token.href}><${Icon} name="image" />${token.text || "image"}</span>`,
};
