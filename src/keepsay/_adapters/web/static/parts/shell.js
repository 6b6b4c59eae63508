// What is around every view: the navigation, the panel and the notices.
import { address, go, link } from "../lib/address.js";
import { html, useEffect, useErrorBoundary, useRef, useState } from "../lib/html.js";
import { signOut } from "../lib/session.js";
import { caller, notice, theme } from "../lib/state.js";
import { NAVIGATION } from "../views/index.js";
import { Recording } from "../views/screen.js";
import { Button, Empty, Icon, IconButton, Problem } from "./basics.js";
import { Panel } from "./panel.js";

const NOTICE_SECONDS = 5;

export const Brand = () => html`<a class="brand" href=${link("chat")}><img src="static/icon.svg" alt="" />Keepsay</a>`;

export function Shell() {
  const { view, item, options } = address.use();
  const main = useRef();
  const groups = NAVIGATION.map((group) => group.filter((each) => !each.needs || caller.value[each.needs]));
  const current = groups.flat().find((each) => each.name === view);
  useEffect(() => {
    document.title = `${current?.label ?? "Not found"} · Keepsay`;
    main.current.scrollTo(0, 0);
    if (!options.open) (main.current.querySelector("[autofocus]") ?? main.current).focus();
  }, [view, item]);
  useEffect(() => {
    addEventListener("keydown", searchOnSlash);
    return () => removeEventListener("keydown", searchOnSlash);
  }, []);
  return html`
    ${caller.value.can_watch && html`<${Recording} />`}
    <div class="shell">
      <${Button} look="skip" onClick=${() => main.current.focus()}>Skip to the content<//>
      <${Sidebar} groups=${groups} current=${current} />
      <main ref=${main} tabindex="-1"><${View} key="${view}/${item}" of=${current} item=${item} options=${options} /></main>
      ${options.open && html`<${Panel} id=${options.open} />`}
    </div>
    <${Notice} />`;
}

function searchOnSlash(event) {
  if (event.key !== "/" || event.target.closest("input, textarea, dialog")) return;
  event.preventDefault();
  if (address.value.view === "search") document.querySelector("[name=q]").focus();
  else go(link("search"));
}

function View({ of, ...given }) {
  const [error, retry] = useErrorBoundary(reportError);
  if (error) return html`<div class="page"><${Problem} error=${error} retry=${retry} /></div>`;
  if (!of) return html`<${Empty} icon="search" title="There is no such page">Choose one from the menu.<//>`;
  return html`<${of.View} ...${given} />`;
}

function Sidebar({ groups, current }) {
  const [isOpen, setOpen] = useState(false);
  const { user, profile } = caller.value;
  const entry = (each) =>
    html`<a href=${link(each.name)} aria-current=${each === current && "page"}><${Icon} name=${each.icon} />${each.label}</a>`;
  return html`<div class="sidebar ${isOpen ? "open" : ""}">
    <header>
      <${Brand} />
      <${IconButton} icon=${isOpen ? "x" : "menu"} label="Menu" aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)} />
    </header>
    <nav aria-label="Views" onClick=${() => setOpen(false)}>${groups.map((group) => html`<div>${group.map(entry)}</div>`)}</nav>
    <footer>
      <span title=${user}>${profile.names[0] ?? user}</span>
      <${IconButton} icon="sun-moon" label="Switch between light and dark" onClick=${switchTheme} />
      <${IconButton} icon="log-out" label="Sign out" onClick=${signOut} />
    </footer>
  </div>`;
}

/** Switching back to the system's choice follows the system again. */
function switchTheme() {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  const next = theme.value === opposite ? "" : opposite;
  localStorage.setItem("theme", next);
  document.documentElement.dataset.theme = next;
  theme.set(next);
}

function Notice() {
  const shown = notice.use();
  useEffect(() => {
    const timer = shown && setTimeout(() => notice.set(null), NOTICE_SECONDS * 1000);
    return () => clearTimeout(timer);
  }, [shown]);
  return html`<div class="notices" role="status">${shown && html`<p><${Icon} name="check" />${shown.text}</p>`}</div>`;
}
