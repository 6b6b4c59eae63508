// Sends the operations of api.ts, and repeats a request where that is safe.

import { type Event, type Failed, type Hit, type Memory, routes } from "./api.js";

export type * from "./api.js";

type Fields = { [name: string]: unknown };

export interface Route {
  method: string;
  path: string;
  places: { [name: string]: "path" | "query" | "header" };
  body: "json" | "file" | "none";
  streams: boolean;
  onlyReads: boolean;
}

/** The first line of a chat has `session`, `hits`, `quoted` and `stored`. Each further one has a piece of the `text`. */
export interface ChatLine {
  session?: string;
  hits?: Hit[];
  quoted?: boolean;
  stored?: Event | null;
  text?: string;
}

export type Lines<Name> = AsyncIterable<Name extends "chat" ? ChatLine : Fields>;

export interface Options {
  token: string;
  /** Whose memory, for an administrator's key. */
  user?: string;
  retries?: number;
  /** In seconds, for each attempt. */
  timeout?: number;
}

/** `code` is the server's, such as "not_found". It is "unreachable", with status 0, if no answer came. */
export class KeepsayError extends Error {
  override name = "KeepsayError";

  constructor(
    readonly code: string,
    message: string,
    readonly status = 0,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const FIRST_PAUSE_SECONDS = 0.25;
const LONGEST_PAUSE_SECONDS = 30;

export function connect(url: string, options: Options): Memory {
  const base = url.replace(/\/+$/, "");
  const methods = Object.entries(routes).map(([name, route]) => [
    name,
    async (fields: Fields = {}) => {
      const whose = route.places.user === "query" ? { user: fields.user ?? options.user } : {};
      return send(route, requestFor(base, route, { ...fields, ...whose }, options.token), options);
    },
  ]);
  return Object.fromEntries(methods);
}

function requestFor(base: string, route: Route, fields: Fields, token: string): Request {
  const url = new URL(base + route.path.replace(/\{(\w+)\}/g, (_, name) => segment(name, fields[name])));
  const headers = new Headers({ authorization: `Bearer ${token}` });
  const rest: Fields = {};
  for (const [name, value] of Object.entries(fields)) {
    const place = route.places[name];
    if (!place) rest[name] = value;
    else if (value === undefined || value === null) continue;
    else if (place === "header") headers.set(name, String(value));
    // An address cannot hold an empty list, and leaving a filter out would match everything.
    else if (place === "query") for (const each of orBlank([value].flat())) url.searchParams.append(name, String(each));
  }
  if (route.places["idempotency-key"]) headers.set("idempotency-key", crypto.randomUUID());
  if (route.body === "json") headers.set("content-type", "application/json");
  const body = { json: JSON.stringify(rest), file: rest.file as BodyInit, none: undefined }[route.body];
  return new Request(url, { method: route.method, headers, body, redirect: "manual" });
}

const orBlank = (values: unknown[]) => (values.length ? values : [""]);

/** Text for one place in a path, which cannot lead to another route. */
function segment(name: string, value: unknown): string {
  const isId = name === "id" || name === "boundary";
  if (typeof value !== "string" || /^\.{0,2}$/.test(value) || (isId && value.includes("/"))) {
    throw new KeepsayError("invalid_input", `${JSON.stringify(value)} cannot be the ${name}.`, 400);
  }
  return encodeURIComponent(value);
}

async function send(route: Route, request: Request, { retries = 4, timeout = 600 }: Options): Promise<unknown> {
  const repeatable = route.onlyReads || request.headers.has("idempotency-key");
  for (let attempt = 0; ; attempt++) {
    const signal = AbortSignal.timeout(timeout * 1000);
    let error: KeepsayError;
    let pause = FIRST_PAUSE_SECONDS * 2 ** attempt * (1 + Math.random() / 2);
    try {
      const response = await fetch(request.clone(), { signal });
      if (response.ok)
        return route.streams ? lines(response) : response.status === 204 ? undefined : await response.json();
      const { status, statusText } = response;
      const failed: Partial<Failed> | null = await response.json().catch(() => null);
      error = new KeepsayError(failed?.error?.code ?? "unknown", failed?.error?.message ?? statusText, status);
      pause = Number(response.headers.get("retry-after")) || pause;
    } catch (cause) {
      error = new KeepsayError("unreachable", `No answer came from ${new URL(request.url).origin}.`, 0, { cause });
    }
    const wasTurnedAway = error.status === 429 && error.code !== "budget_spent";
    const isOutage = [0, 502, 503, 504].includes(error.status) && error.code !== "model_unavailable";
    if (attempt >= retries || signal.aborted || !(wasTurnedAway || (isOutage && repeatable))) throw error;
    await new Promise((resume) => setTimeout(resume, Math.min(pause, LONGEST_PAUSE_SECONDS) * 1000));
  }
}

/** A failure after the start of a stream comes as its last line. */
async function* lines(response: Response): AsyncIterable<Fields> {
  const reader = (response.body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      const whole = (rest + piece.value).split("\n");
      rest = whole.pop() ?? "";
      for (const line of whole.map((text) => JSON.parse(text))) {
        if (line.error) throw new KeepsayError(line.error.code, line.error.message, response.status);
        yield line;
      }
    }
  } catch (cause) {
    throw cause instanceof KeepsayError
      ? cause
      : new KeepsayError("unreachable", "The answer broke off.", 0, { cause });
  } finally {
    await reader.cancel().catch(() => {});
  }
}
