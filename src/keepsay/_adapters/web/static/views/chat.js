import { here, link } from "../lib/address.js";
import { get, post, stream } from "../lib/api.js";
import { html, useEffect, useRef } from "../lib/html.js";
import { submitting, useLoad } from "../lib/load.js";
import { caller, changed, may, shared } from "../lib/state.js";
import { counted } from "../lib/words.js";
import { Button, Icon, Problem, Section } from "../parts/basics.js";
import { Citing, isForgotten, withoutHalfCitation } from "../parts/citations.js";
import { Memories } from "../parts/memory.js";
import { Markdown, Plain } from "../parts/text.js";

const RECENT_RECORDS = 3;
const RESUMED_MESSAGES = 100;

// It outlives the view, so that a reply goes on arriving while another view is open.
const talk = shared({ session: null, turns: [] });

export function Chat({ options }) {
  const { session, turns } = talk.use();
  const end = useRef();
  useEffect(() => {
    if (options.session && options.session !== session) resume(options.session);
    else if (session && !options.session) location.replace(here({ session }));
  }, [options.session, session]);
  useEffect(() => {
    if (turns.length) end.current.scrollIntoView();
  }, [turns]);
  const startAnew = () => {
    history.pushState(null, "", link("chat"));
    dispatchEvent(new HashChangeEvent("hashchange"));
    talk.set({ session: null, turns: [] });
  };
  const isBusy = Boolean(turns.at(-1)?.pending);
  return html`<div class="page chat">
    ${turns.length > 0 && html`<header><h1>Chat</h1><${Button} icon="plus" disabled=${isBusy} onClick=${startAnew}>New chat<//></header>`}
    <div class="turns" role="log">
      ${turns.length ? turns.map((turn) => html`<${Turn} turn=${turn} />`) : html`<${Greeting} />`}
    </div>
    <${Composer} isBusy=${isBusy} />
    <div class="end" ref=${end} />
  </div>`;
}

async function resume(session) {
  talk.set({ session, turns: [] });
  const turns = await get("events", { session, newest_first: true, limit: RESUMED_MESSAGES }).then(
    ({ items }) => items.reverse().map(({ role, text }) => (role === "user" ? { said: text } : { text })),
    (error) => [{ error }],
  );
  if (talk.value.session === session) talk.set({ session, turns: [...turns, ...talk.value.turns] });
}

async function say(said) {
  let turn = { said, text: "", pending: true };
  talk.set({ ...talk.value, turns: [...talk.value.turns, turn] });
  const update = ({ session = talk.value.session, ...changes }) => {
    const place = talk.value.turns.indexOf(turn);
    turn = { ...turn, ...changes };
    if (place >= 0) talk.set({ session, turns: talk.value.turns.with(place, turn) });
  };
  try {
    // A chat is remembered, so a key that cannot write asks instead.
    const parts = may("write")
      ? stream("chat", { message: said, session: talk.value.session })
      : [await post("ask", { question: said })];
    for await (const part of parts) update({ ...part, text: turn.text + (part.text ?? "") });
  } catch (error) {
    update({ error });
  }
  update({ pending: false });
  changed();
}

function Greeting() {
  const { data } = useLoad(() => get("records", { limit: RECENT_RECORDS }));
  const name = caller.value.profile.names[0];
  return html`<div class="greeting">
    <h1>${name ? `Hello, ${name}.` : "Hello."}</h1>
    <p class="muted">Ask about anything that you have said, or tell me something to keep.</p>
    ${data?.items.length > 0 && html`<${Section} title="Lately remembered"><${Memories} of=${data.items} /><//>`}
    ${data?.items.length === 0 && html`<p class="muted">To start with what you already have, <a href=${link("import")}>import your chats and notes</a>.</p>`}
  </div>`;
}

const Turn = ({ turn }) =>
  html`${turn.said && html`<p class="said" dir="auto"><${Plain} text=${turn.said} /></p>`}
    <div class="reply"><${Reply} ...${turn} /><${Problem} error=${turn.error} /></div>`;

function Reply({ text, hits: recalled = [], quoted, pending }) {
  const hits = recalled.filter((hit) => !isForgotten(hit));
  if (quoted && recalled.length) {
    return hits.length > 0 && html`<${Section} title="From memory, word for word"><${Memories} of=${hits} /><//>`;
  }
  return [
    text
      ? html`<${Citing} text=${text} hits=${recalled}><${Markdown} text=${pending ? withoutHalfCitation(text) : text} /><//>`
      : pending && html`<p class="muted thinking">Remembering…</p>`,
    hits.length > 0 &&
      html`<details class="sources">
        <summary><${Icon} name="chevron-right" />Recalled ${counted(hits.length, "memory", "memories")}</summary>
        <${Memories} of=${hits} />
      </details>`,
  ];
}

function Composer({ isBusy }) {
  const { llm } = caller.value;
  const send = ({ message }, form) => {
    if (isBusy || !message.trim()) return;
    form.reset();
    say(message.trim());
  };
  const sendOnEnter = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  return html`<form class="composer" onSubmit=${submitting(send)}>
    <div>
      <textarea name="message" rows="1" aria-label="Message" placeholder="Ask, or tell me something" autofocus onKeyDown=${sendOnEnter} />
      <${Button} type="submit" icon="arrow-up" look="primary square" aria-label="Send" disabled=${isBusy} />
    </div>
    <p class="muted small">
      ${llm ? `Replies are written by ${llm}.` : html`Replies are quotations. For written ones, name a model: <code>keepsay serve --llm ollama:qwen3</code>`}
    </p>
  </form>`;
}
