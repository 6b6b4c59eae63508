// The REST API, which is all that the app uses.
import { withQuery } from "./address.js";
import { token } from "./state.js";

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export async function request(method, path, body, more = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const headers = {
    ...more,
    Authorization: `Bearer ${token.value}`,
    ...(isJson && { "Content-Type": "application/json" }),
  };
  const response = await fetch(`v1/${path}`, { method, headers, body: isJson ? JSON.stringify(body) : body }).catch(
    () => {
      throw new Refusal({ code: "unreachable", message: "The server does not answer. Is it still running?" });
    },
  );
  if (response.ok) return response;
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
export async function* stream(path, body, headers) {
  const reader = (await request("POST", path, body, headers)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop();
    for (const part of lines.map((line) => JSON.parse(line))) {
      if (part.error) throw new Refusal(part.error);
      yield part;
    }
  }
}
