import { get } from "./lib/api.js";
import { html, render, useRef } from "./lib/html.js";
import { submitting, useLoad } from "./lib/load.js";
import { admit } from "./lib/session.js";
import { refused, signIn, theme, token } from "./lib/state.js";
import { Button, Field, Problem } from "./parts/basics.js";
import { Brand, Shell } from "./parts/shell.js";

const WRONG_TOKEN = { message: "The server does not know that token. It makes a new one each time that it starts." };

function App() {
  const held = token.use();
  const { data, error, retry } = useLoad(async () => held && get("me"), [held]);
  const isUnknown = refused.use() === held && held !== null;
  const admitted = useRef();
  if (data && !admit(data)) return null;
  if (data) admitted.current = held;
  // While the server is away, the page stays as it is.
  if (admitted.current === held && !isUnknown && error?.code !== "forbidden") return html`<${Shell} key=${held} />`;
  if (held && !error && !isUnknown) return null;
  const enter = (fields) => {
    signIn(fields.token.trim());
    retry();
  };
  return html`<main class="welcome">
    <form class="card stack" onSubmit=${submitting(enter)}>
      <${Brand} />
      <h1>Sign in to your memory</h1>
      <p class="muted">Paste the token that <code>keepsay serve</code> printed, or an API key.</p>
      <${Field} label="Token"><input name="token" type="password" pattern="[ -~]+" autocomplete="off" required autofocus /><//>
      <${Problem} error=${isUnknown ? WRONG_TOKEN : error} />
      <${Button} type="submit" look="primary">Sign in<//>
      <p class="muted small"><code>keepsay serve --open</code> signs you in by itself.</p>
    </form>
  </main>`;
}

document.documentElement.dataset.theme = theme.value ?? "";
render(html`<${App} />`, document.getElementById("app"));
