import { html, useState } from "../lib/html.js";
import { Icon } from "./basics.js";

/** A place to drop files, or to choose them. */
export function Drop({ title, onFiles, children }) {
  const [isOver, setOver] = useState(false);
  const over = (event) => {
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") onFiles([...event.dataTransfer.files]);
  };
  const chosen = ({ target }) => {
    onFiles([...target.files]);
    target.value = "";
  };
  return html`<label class="drop ${isOver ? "over" : ""}" onDragOver=${over} onDragLeave=${over} onDrop=${over}>
    <input type="file" class="unseen" multiple onChange=${chosen} />
    <${Icon} name="upload" /><b>${title}</b><span class="muted">${children}</span>
  </label>`;
}
