import { html, useState } from "../lib/html.js";
import { Icon } from "./basics.js";

// An import passes over these, so they need not be sent.
const isPassedOver = (name) => name.startsWith(".") || name === "node_modules";

/** A place to drop files and folders, or to choose them. `onChosen` is given each as a `name` and a way to `read` it. */
export function Drop({ title, onChosen, children }) {
  const [isOver, setOver] = useState(false);
  const over = (event) => {
    event.preventDefault();
    setOver(event.type === "dragover");
    // The items can be read only during the event.
    if (event.type === "drop")
      onChosen([...event.dataTransfer.items].filter(({ kind }) => kind === "file").map(dropped));
  };
  const choosing = (sources) => (event) => {
    if (event.target.files.length) onChosen(sources([...event.target.files]));
    event.target.value = "";
  };
  return html`<label class="drop ${isOver ? "over" : ""}" onDragOver=${over} onDragLeave=${over} onDrop=${over}>
      <input type="file" class="unseen" multiple onChange=${choosing((files) => files.map(single))} />
      <${Icon} name="upload" /><b>${title}</b><span class="muted">${children}</span>
    </label>
    <div class="row"><button type="button" class="button" onClick=${() => chooseFolder(choosing(chosenFolder))}>Choose a folder</button></div>`;
}

function chooseFolder(onchange) {
  Object.assign(document.createElement("input"), { type: "file", webkitdirectory: true, onchange }).click();
}

const single = (file) => ({ name: file.name, read: async () => file });

function dropped(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? folder(entry.name, filesUnder(entry, "")) : single(item.getAsFile());
}

function chosenFolder(files) {
  const paths = files.map((input) => ({ input, parts: input.webkitRelativePath.split("/") }));
  const wanted = paths.filter(({ parts }) => !parts.slice(1).some(isPassedOver));
  const members = wanted.map(({ input, parts }) => ({ input, name: parts.slice(1).join("/") }));
  return [folder(paths[0].parts[0], members)];
}

/** A folder goes as one ZIP, since an export's files refer to each other, and so that one Undo takes it all back. */
function folder(name, members) {
  const read = async () => (await import("../vendor/client-zip.js")).downloadZip(members).blob();
  return { name, sentAs: `${name}.zip`, read };
}

async function* filesUnder(directory, path) {
  const reader = directory.createReader();
  const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  // A reader gives a large folder's entries a hundred at a time.
  for (let entries = await next(); entries.length; entries = await next()) {
    for (const entry of entries.filter(({ name }) => !isPassedOver(name))) {
      if (entry.isDirectory) yield* filesUnder(entry, `${path}${entry.name}/`);
      else
        yield { name: path + entry.name, input: await new Promise((resolve, reject) => entry.file(resolve, reject)) };
    }
  }
}
