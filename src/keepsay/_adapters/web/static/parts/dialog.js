import { address } from "../lib/address.js";
import { useKeptFields } from "../lib/drafts.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/html.js";
import { submitting, useAction } from "../lib/load.js";
import { Button, IconButton, Problem } from "./basics.js";

/** A button that opens a form in a dialog. `does` is given the form's fields; until it succeeds, what was typed stays. */
export function Ask({ label, icon, look, iconOnly, ...form }) {
  const [isOpen, setOpen] = useState(false);
  const show = () => setOpen(true);
  return [
    iconOnly
      ? html`<${IconButton} icon=${icon} label=${label} onClick=${show} />`
      : html`<${Button} icon=${icon} look=${look} onClick=${show}>${label}<//>`,
    isOpen && html`<${Dialog} verb=${label} ...${form} onClose=${() => setOpen(false)} />`,
  ];
}

function Dialog({ title, verb, destroys, does, onClose, children }) {
  const dialog = useRef();
  const close = () => dialog.current?.close();
  const { view, item, options } = address.value;
  // The address tells which memory or name the dialog is about. A confirmation must be typed afresh.
  const discard = useKeptFields(destroys ? null : [title, view, item, options.of, options.open].join("/"), dialog);
  const finish = () => {
    discard();
    close();
  };
  const { run, busy, error } = useAction((fields) => does(fields).then(finish));
  useLayoutEffect(() => dialog.current.showModal(), []);
  return html`<dialog ref=${dialog} aria-label=${title} onClose=${onClose}>
    <form class="stack" onSubmit=${submitting(run)}>
      <h2>${title}</h2>
      ${children}
      <${Problem} error=${error} />
      <div class="row end">
        <${Button} onClick=${finish} autofocus=${destroys}>Cancel<//>
        <${Button} type="submit" look=${destroys ? "danger" : "primary"} aria-busy=${busy}>${verb}<//>
      </div>
    </form>
  </dialog>`;
}
