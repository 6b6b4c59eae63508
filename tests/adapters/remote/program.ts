// A user's program. The compiler checks it against the generated types, and Node runs it against a real server.

import { connect, KeepsayError } from "keepsay";

declare const process: { argv: string[] };
const [url, token, user] = process.argv.slice(2);
const memory = connect(url, { token, user });
const codeOf = (call: Promise<unknown>) => call.catch((error) => error instanceof KeepsayError && error.code);

const realFetch = fetch;
let answersToLose = 1;
globalThis.fetch = async (...request) => {
  const response = await realFetch(...request);
  if (answersToLose-- > 0) throw new TypeError("fetch failed");
  return response;
};

const event = await memory.add({ text: "The boat\u2028is in berth 12.", session: "sea", metadata: { n: 1 } });
const [hit] = await memory.search({ query: "berth", scope: ["a", null], metadata: { n: { gte: 1 } } });
const { items } = await memory.events({ session: ["sea", "land"] });
let reply = "";
for await (const line of await memory.chat({ message: "Which berth is the boat in?" })) reply += line.text ?? "";
const report = await memory.importFile({ file: new Blob(["The oar is long."]), name: "oar.txt" });
const item = await memory.addToVault({ caption: "door code", value: "4711" });
const revealed = await memory.reveal({ id: item.id });
await memory.forgetFromVault({ id: item.id });
answersToLose = 1;

const seen = {
  forgetting: await codeOf(memory.forget({ session: "nothing" })),
  found: hit.sources[0] === event.id,
  stored: items.map((each) => each.text),
  answered: reply.includes("berth 12"),
  imported: report.imported,
  revealed: revealed.value,
  missing: await codeOf(memory.get({ id: "z".repeat(20) })),
  astray: await codeOf(memory.get({ id: ".." })),
  stranger: await codeOf(connect(url, { token: "wrong" }).status()),
  // @ts-expect-error: there is no such role.
  mistyped: await codeOf(memory.add({ text: "A", role: "captain" })),
};
console.log(JSON.stringify(seen));
