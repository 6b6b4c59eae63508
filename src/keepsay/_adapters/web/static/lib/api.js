// The REST API, which is all that the app uses.
import { withQuery } from "./address.js";
import { refused, token } from "./state.js";

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

function unreachable() {
  throw new Refusal({ code: "unreachable", message: "The server does not answer. Is it still running?" });
}

export async function request(method, path, body, { headers: more, signal } = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const held = token.value;
  const headers = {
    ...more,
    Authorization: `Bearer ${held}`,
    ...(isJson && { "Content-Type": "application/json" }),
  };
  const sent = { method, headers, signal, body: isJson ? JSON.stringify(body) : body };
  const response = await fetch(`v1/${path}`, sent).catch(unreachable);
  if (response.ok) return response;
  if (response.status === 401) refused.set(held);
  const answer = await response.json().catch(() => ({}));
  throw new Refusal(answer.error ?? { code: "unreachable", message: `The server answered ${response.status}.` });
}

async function json(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

export const get = (path, options) => json("GET", withQuery(path, options));
export const post = (path, body = {}) => json("POST", path, body);
export const put = (path, body) => json("PUT", path, body);
export const remove = (path) => json("DELETE", path);
export const segment = encodeURIComponent;

/** The lines of a streamed answer, as they arrive. */
export async function* stream(path, body, options) {
  const reader = (await request("POST", path, body, options)).body.pipeThrough(new TextDecoderStream()).getReader();
  const next = () => reader.read().catch(unreachable);
  let unfinished = "";
  for (let piece = await next(); !piece.done; piece = await next()) {
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop();
    for (const part of lines.map((line) => JSON.parse(line))) {
      if (part.error) throw new Refusal(part.error);
      yield part;
    }
  }
}
