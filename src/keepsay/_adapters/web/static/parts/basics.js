// The pieces that every view is made of.
import { forTheApp } from "../lib/advice.js";
import { h, html, useEffect, useRef } from "../lib/html.js";
import { useAction } from "../lib/load.js";
import icons from "../vendor/icons.js";

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    ${icons[name].map(([tag, shape]) => h(tag, shape))}
  </svg>`;

export const Button = ({ icon, look = "", children, ...rest }) =>
  html`<button type="button" class="button ${look}" ...${rest}>${icon && html`<${Icon} name=${icon} />`}${children}</button>`;

export const IconButton = ({ icon, label, ...rest }) =>
  html`<${Button} icon=${icon} look="quiet square" aria-label=${label} title=${label} ...${rest} />`;

/** A button that does something on the server, and says so if it could not. */
export function Action({ does, reads, ...rest }) {
  const { run, busy, error } = useAction(does, { reads });
  return html`<${Button} ...${rest} aria-busy=${busy} onClick=${() => run()} /><${Problem} error=${error} />`;
}

export const Page = ({ title, about, actions, back, wide, children }) =>
  html`<div class="page ${wide ? "wide" : ""}">
    ${back && html`<a class="back" href=${back.href}>← ${back.label}</a>`}
    <header>
      <div><h1 dir="auto">${title}</h1>${about && html`<p class="muted">${about}</p>`}</div>
      ${actions && html`<div class="row">${actions}</div>`}
    </header>
    ${children}
  </div>`;

export const Section = ({ title, children }) => html`<section><h2 class="label">${title}</h2>${children}</section>`;

export const Field = ({ label, children }) => html`<label class="field"><span>${label}</span>${children}</label>`;

export const Tabs = ({ label, tabs }) =>
  html`<nav class="tabs" aria-label=${label}>
    ${tabs.map((tab) => html`<a href=${tab.href} aria-current=${tab.current}>${tab.label}${tab.count && html`<small>${tab.count}</small>`}</a>`)}
  </nav>`;

export const Figures = ({ of }) =>
  html`<dl class="figures">${Object.entries(of).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;

export const Facts = ({ of }) =>
  html`<dl class="facts">${Object.entries(of).map(([name, value]) => value && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;

export const Empty = ({ icon, title, children }) =>
  html`<div class="empty"><${Icon} name=${icon} /><h2>${title}</h2><p>${children}</p></div>`;

const withCode = (message) =>
  message.split(/`([^`]+)`/).map((piece, place) => (place % 2 ? h("code", null, piece) : piece));

export const Problem = ({ error, retry }) =>
  error &&
  html`<div class="problem" role="alert">
    <${Icon} name="info" /><span>${withCode(forTheApp(error.message))}</span>${retry && html`<${Button} onClick=${retry}>Try again<//>`}
  </div>`;

/** Shows what `useLoad` gave: the wait, the error, or its child called with the data. */
export function Loaded({ from, children }) {
  if (from.error) return html`<${Problem} error=${from.error} retry=${from.retry} />`;
  if (from.data === undefined)
    return html`<div class="loading" role="status" aria-label="Loading"><i /><i /><i /></div>`;
  return children(from.data);
}

/** Shows what `usePages` gave. The next page loads as the end comes into view. */
export const Paged = ({ from, empty, children }) =>
  html`<${Loaded} from=${from}>${({ items, next }) => [
    items.length || next ? children(items) : empty,
    next && html`<${More} key=${next} load=${from.more} />`,
  ]}<//>`;

function More({ load }) {
  const end = useRef();
  const { run, busy, error } = useAction(load, { reads: true });
  useEffect(() => {
    const observer = new IntersectionObserver(([seen]) => seen.isIntersecting && run(), { rootMargin: "300px" });
    observer.observe(end.current);
    return () => observer.disconnect();
  }, []);
  return html`<div class="more" ref=${end}>
    <${Button} aria-busy=${busy} onClick=${() => run()}>Show more<//><${Problem} error=${error} />
  </div>`;
}
