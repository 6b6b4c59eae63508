// Copies the web app's libraries from their npm packages, at the versions in package.json: npm install && npm run vendor
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const VENDOR = "src/keepsay/_adapters/web/static/vendor";
const FILES = {
  preact: { "dist/preact.mjs": "preact.js", "hooks/dist/hooks.mjs": "hooks.js" },
  htm: { "dist/htm.mjs": "htm.js" },
  marked: { "lib/marked.esm.js": "marked.js" },
  "client-zip": { "index.js": "client-zip.js" },
  cytoscape: { "dist/cytoscape.esm.min.mjs": "cytoscape.js" },
  "@fontsource-variable/inter": { "files/inter-latin-wght-normal.woff2": "inter.woff2" },
  "@fontsource-variable/newsreader": { "files/newsreader-latin-wght-normal.woff2": "newsreader.woff2" },
  "lucide-static": {},
};
const ICONS =
  `activity arrow-right-left arrow-up book-open check chevron-right info clock corner-up-left download eye eye-off
  image key-round layers list-tree lock log-out menu merge message-circle monitor package pause pencil play plus search settings split square sun-moon
  trash undo-2 upload user-round waypoints x`.split(/\s+/);

const read = (path) => readFileSync(`node_modules/${path}`, "utf8");
const licence = (name) => read(`${name}/${readdirSync(`node_modules/${name}`).find((file) => /^LICENSE/.test(file))}`);
// A browser resolves no package names, and the source maps are not shipped.
const forBrowsers = (code) =>
  code.replace('from"preact"', 'from"./preact.js"').replace(/\/\/# sourceMappingURL=.*/, "");

rmSync(VENDOR, { recursive: true, force: true });
mkdirSync(VENDOR);
const licences = [];
for (const [name, files] of Object.entries(FILES)) {
  licences.push(`${name} ${JSON.parse(read(`${name}/package.json`)).version}\n\n${licence(name).trim()}\n`);
  for (const [from, to] of Object.entries(files)) {
    if (to.endsWith(".js")) writeFileSync(`${VENDOR}/${to}`, forBrowsers(read(`${name}/${from}`)));
    else copyFileSync(`node_modules/${name}/${from}`, `${VENDOR}/${to}`);
  }
}
const shapes = JSON.parse(read("lucide-static/icon-nodes.json"));
const missing = ICONS.filter((name) => !shapes[name]);
if (missing.length) throw new Error(`Lucide has no icon named ${missing.join(", ")}.`);
const icons = Object.fromEntries(ICONS.map((name) => [name, shapes[name]]));
writeFileSync(`${VENDOR}/icons.js`, `export default ${JSON.stringify(icons)};\n`);
writeFileSync(`${VENDOR}/LICENCES.txt`, licences.join(`\n${"=".repeat(80)}\n\n`));
