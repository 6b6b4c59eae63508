import { go, link } from "../lib/address.js";
import { get, post } from "../lib/api.js";
import { draft, keepDraft } from "../lib/drafts.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../lib/html.js";
import { submitting, useLoad, usePages } from "../lib/load.js";
import { caller, may, revision, tell } from "../lib/state.js";
import { ask, asked, say, stop, turn } from "../lib/talk.js";
import { counted, moment, shortened } from "../lib/words.js";
import { Button, Empty, Icon, Loaded, Page, Paged, Problem, Section } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";
import { Memories } from "../parts/memory.js";
import { Plain } from "../parts/text.js";
import { Latest, Reply, Said, Stored } from "../parts/turns.js";

const RECENT = 3;
const MESSAGES_AT_ONCE = 100;
// What is noted, or forgotten elsewhere, shows within this time.
const POLL_SECONDS = 5;
const DRAFT = "chat";

export const Chat = ({ item, options }) =>
  item === "all" ? html`<${AllChats} />` : html`<${Conversation} session=${options.session} />`;

function AllChats() {
  const empty = html`<${Empty} icon="message-circle" title="No chats yet">Each one that you begin is listed here.<//>`;
  return html`<${Page} title="Chats" actions=${html`<${NewChat} />`}>
    <${Paged} from=${usePages("chats")} empty=${empty}>${(chats) => html`<${Chats} of=${chats} />`}<//>
  <//>`;
}

const Chats = ({ of }) =>
  html`<ul class="list">${of.map(
    ({ session, title, at, messages }) => html`<li key=${session}><a class="memory" href=${link("chat", { session })}>
      <span class="excerpt" dir="auto"><${Plain} text=${shortened(title, 120) || "A chat"} /></span>
      <span class="meta"><time datetime=${at}>${moment(at)}</time><span>${counted(messages, "message")}</span></span>
    </a></li>`,
  )}</ul>`;

const NewChat = () => html`<a class="button" href=${link("chat")}><${Icon} name="plus" />New chat</a>`;

/** Oldest first. What was loaded stays up while the server is away. */
function useMessages(session, storedId) {
  const [pages, setPages] = useState(1);
  const last = useRef();
  const load = async () => {
    const [items, loadedIn] = [[], revision.value];
    let after;
    for (let page = 0; session && page < pages && after !== null; page++) {
      const got = await get("chats/messages", { session, limit: MESSAGES_AT_ONCE, after });
      items.push(...got.items);
      after = got.next;
    }
    return { session, loadedIn, items: items.reverse(), hasEarlier: Boolean(after) };
  };
  const loaded = useLoad(load, [session, pages, storedId], session ? POLL_SECONDS : 0);
  if (loaded.data) last.current = loaded.data;
  const data = last.current?.session === session ? last.current : undefined;
  return { ...loaded, data, showEarlier: () => setPages(pages + 1) };
}

function Conversation({ session }) {
  const latest = turn.use();
  const own = latest && latest.session === session ? latest : null;
  const unstored = asked.use();
  const messages = useMessages(session, own?.stored?.id);
  const items = messages.data?.items ?? [];
  const end = useRef();
  const isBegun = Boolean(session || own || unstored.length);
  useEffect(() => {
    if (isBegun) end.current.scrollIntoView();
  }, [session, items.at(-1)?.event.id, own?.said, own?.text, unstored.length]);
  // A turn that has ended is in the store, or else is not wanted again.
  useEffect(() => () => turn.value?.isComing || turn.set(null), []);
  const place = items.findIndex((each) => each.event.id === own?.stored?.id);
  const isInStore = own && place >= 0 && (own.quoted || items[place + 1]?.event.role === "assistant");
  const isGone = own?.stored && !own.isComing && place < 0 && messages.data?.loadedIn >= own.endedIn;
  return html`<div class="page chat">
    <header>
      ${isBegun ? html`<h1>Chat</h1>` : html`<span />`}
      <div class="row">
        ${session && may("write") && html`<${ForgetChat} session=${session} />`}
        <a class="button" href=${link("chat/all")}><${Icon} name="clock" />Chats</a>
        ${session && html`<${NewChat} />`}
      </div>
    </header>
    ${!isBegun && html`<${Greeting} />`}
    <div class="turns" role="log" aria-label="Conversation" aria-busy=${Boolean(own?.isComing)}>
      ${messages.data?.hasEarlier && html`<div class="more"><${Button} onClick=${messages.showEarlier}>Show earlier messages<//></div>`}
      ${session && !own && !messages.data && !messages.error && html`<${Loaded} from=${messages} />`}
      <${Stored} messages=${items} unanswered=${own?.stored?.id} />
      ${unstored.map((each) => html`<${Said} text=${each.said} /><div class="reply"><${Reply} ...${each} /></div>`)}
      ${own && !isInStore && !isGone && html`<${Latest} turn=${own} isShown=${place >= 0} />`}
      ${session && messages.data && !items.length && !own?.isComing && html`<p class="muted">Nothing is left of this chat.</p>`}
      ${!own?.error && html`<${Problem} error=${messages.error} />`}
    </div>
    <${Composer} session=${session} isBusy=${Boolean(latest?.isComing)} />
    <div class="end" ref=${end} />
  </div>`;
}

function ForgetChat({ session }) {
  const forget = async () => {
    await post("forget", { session });
    turn.set(null);
    go(link("chat"));
    tell("The chat is forgotten.");
  };
  return html`<${Ask} label="Forget this chat" icon="trash" iconOnly destroys title="Forget this chat?" verb="Forget for good" does=${forget}>
    <p class="muted">Its messages are destroyed, with all that was noted from them. This cannot be undone.</p>
  <//>`;
}

function Greeting() {
  const load = () => Promise.all(["chats", "records"].map((path) => get(path, { limit: RECENT })));
  const [chats, records] = useLoad(load).data?.map((page) => page.items) ?? [];
  const name = caller.value.profile.names[0];
  return html`<div class="greeting">
    <h1>${name ? `Hello, ${name}.` : "Hello."}</h1>
    <p class="muted">Ask about anything that you have said, tell me something to keep, or ask me to forget it.</p>
    ${chats?.length > 0 && html`<${Section} title="Carry on a chat"><${Chats} of=${chats} /><//>`}
    ${records?.length > 0 && html`<${Section} title="Lately remembered"><${Memories} of=${records} /><//>`}
    ${records?.length === 0 && html`<p class="muted">To start with what you already have, <a href=${link("import")}>import your chats and notes</a>.</p>`}
  </div>`;
}

function Composer({ session, isBusy }) {
  const { llm, admin } = caller.value;
  const field = useRef();
  useEffect(() => {
    if (!document.querySelector(".panel")) field.current.focus();
  }, [session]);
  const send = () => {
    const message = field.current.value;
    if (isBusy || !message.trim()) return;
    // The person may have typed on while the message was on its way.
    const without = (text) => (text?.startsWith(message) ? text.slice(message.length) : text);
    const onTaken = () => {
      keepDraft(DRAFT, without(draft(DRAFT)));
      if (field.current) field.current.value = without(field.current.value);
    };
    if (may("write")) say(message.trim(), session, onTaken);
    else ask(message.trim(), onTaken);
    field.current.focus();
  };
  const halt = () => {
    stop();
    field.current.focus();
  };
  const onKeyDown = (event) => {
    if (event.key === "Escape" && isBusy && may("write")) stop();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  useLayoutEffect(() => {
    field.current.value = draft(DRAFT) ?? "";
  }, []);
  return html`<form class="composer" onSubmit=${submitting(send)}>
    <div>
      <textarea name="message" rows="1" dir="auto" aria-label="Message" placeholder="Ask, or tell me something" autofocus ref=${field}
        onKeyDown=${onKeyDown} onInput=${({ target }) => keepDraft(DRAFT, target.value)} />
      ${
        isBusy && may("write")
          ? html`<${Button} key="stop" icon="square" look="square" aria-label="Stop" title="Stop (Esc)" onClick=${halt} />`
          : html`<${Button} key="send" type="submit" icon="arrow-up" look="primary square" aria-label="Send" disabled=${isBusy} />`
      }
    </div>
    <p class="muted small">
      ${llm ? `Replies are written by ${llm}.` : "Replies are quotations. "}
      ${!llm && admin && html`For written ones, <a href=${link("settings")}>choose a language model</a>.`}
    </p>
  </form>`;
}
