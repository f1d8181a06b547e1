/** Requests to the service, and how they are retried. */

import { type Signals, throwIfCancelled, unlessCancelled } from "./cancellation.js";
import { type ErrorCode, hasCode, isTransient, messageOf, UmpireError } from "./error.js";

/** How often a request is sent while its failure is one that passes. */
export const TRIES = 4;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;

export interface HttpOptions {
  /** Where the service is, such as `https://umpire.example.com`. */
  url: string;
  /** The player's bearer token. A function is asked before every request, so it can renew the token. */
  token: string | (() => string | Promise<string>);
  /** Called when the service refuses the token, so that a `token` function can forget the one that it has cached. */
  onUnauthorized?: () => void;
  /** How long one request may take, with its token: 15,000 by default. */
  timeoutMs?: number;
  /** For a sandbox only: the instant to send as `Umpire-Now`. */
  sandboxNow?: () => number;
  /** Replaces the global `fetch`. */
  fetch?: (url: string, request: RequestInit) => Promise<Response>;
}

/** Bytes are sent as they are, and any other object as JSON. */
type Body = object | Uint8Array;

/** A request, and how to read the body of its answer. */
interface Call<Content> {
  path: string;
  body?: Body | undefined;
  read: (response: Response) => Promise<Content>;
}

export function sessionPath(session: string): string {
  return `/v1/sessions/${encodeURIComponent(session)}`;
}

export class Http {
  readonly url: string;
  readonly #options: HttpOptions;

  constructor(options: HttpOptions) {
    if (!/^(https?:\/\/|\/)/i.test(options.url)) {
      throw new UmpireError("malformed", `the url "${options.url}" must begin with http://, https:// or /`);
    }
    this.url = options.url.trim().replace(/\/+$/, "");
    this.#options = options;
  }

  /** Sends a request, four times by default while its failure is one that passes. Every route is safe to repeat. */
  send<Answer>(signals: Signals, path: string, body?: Body, tries = TRIES): Promise<Answer> {
    return this.retry(signals, tries, () => this.sendOnce(signals, path, body));
  }

  async retry<Answer>(
    signals: Signals,
    tries: number,
    attempt: () => Promise<Answer>,
    onRetry?: (error: UmpireError) => void,
  ): Promise<Answer> {
    for (let tried = 1; ; tried++) {
      try {
        return await attempt();
      } catch (error) {
        if (tried >= tries || !(error instanceof UmpireError && this.mayPass(error))) throw error;
        onRetry?.(error);
        // The jitter keeps players who lost the service together from all coming back together.
        const backoffMs =
          Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** (tried - 1)) * (1 - Math.random() / 2);
        await wait(Math.max(backoffMs, error.retryAfterMs), signals);
      }
    }
  }

  /** Whether a later try may succeed. A `token` function may have a better token by then. */
  mayPass(error: unknown): boolean {
    return (
      isTransient(error) || (hasCode(error, "unauthorized") && typeof this.#options.token === "function")
    );
  }

  async sendOnce<Answer>(signals: Signals, path: string, body?: Body): Promise<Answer> {
    const [response, text] = await this.#exchange(signals, { path, body, read: (reply) => reply.text() });
    const answer = parseObject(text);
    if (response.ok && response.status !== 202 && answer) return answer as Answer;
    throw this.#failure(response, answer);
  }

  /** Fetches a file, once. `isWanted` tells it from a page that something else sent in its place. */
  async download(
    signals: Signals,
    path: string,
    isWanted: (file: Uint8Array) => boolean,
  ): Promise<Uint8Array> {
    const [response, buffer] = await this.#exchange(signals, { path, read: (reply) => reply.arrayBuffer() });
    const file = new Uint8Array(buffer);
    if (response.ok && isWanted(file)) return file;
    throw this.#failure(response, parseObject(new TextDecoder().decode(file)));
  }

  #failure(response: Response, answer: Record<string, unknown> | null): UmpireError {
    const retryAfterMs = 1_000 * Number(response.headers.get("Retry-After")) || 0;
    if (response.status === 202) return new UmpireError("unavailable", "the replay is queued", retryAfterMs);
    if (typeof answer?.code === "string" && typeof answer.detail === "string") {
      if (answer.code === "unauthorized") this.#options.onUnauthorized?.();
      return new UmpireError(answer.code as ErrorCode, answer.detail, retryAfterMs);
    }
    // A proxy or a captive portal spoke, so the service has yet to.
    const problem = `${this.url} answered ${response.status}, but not as Umpire does`;
    return new UmpireError("unreachable", problem, retryAfterMs);
  }

  async #exchange<Content>(signals: Signals, call: Call<Content>): Promise<[Response, Content]> {
    throwIfCancelled(signals);
    const { timeoutMs = 15_000 } = this.#options;
    const request = new AbortController();
    let token: string | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const timedOut = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        reject(
          token === undefined
            ? new UmpireError("timeout", `the \`token\` function gave no token in ${timeoutMs} ms`)
            : new UmpireError("unreachable", `can't reach ${this.url}: no answer in ${timeoutMs} ms`),
        );
      }, timeoutMs);
    });
    // The caller's `token` and `fetch` may never settle, so each is raced rather than trusted to stop.
    const bounded = <Result>(work: Promise<Result>) =>
      unlessCancelled(Promise.race([timedOut, work]), signals);
    try {
      token = await bounded(this.#token());
      return await bounded(this.#fetch(call, token, request.signal));
    } catch (error) {
      request.abort(error);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async #token(): Promise<string> {
    const { token } = this.#options;
    try {
      return (typeof token === "string" ? token : await token()).trim();
    } catch (cause) {
      if (cause instanceof UmpireError) throw cause;
      throw new UmpireError("unauthorized", `the \`token\` function failed: ${messageOf(cause)}`, 0, {
        cause,
      });
    }
  }

  async #fetch<Content>(
    call: Call<Content>,
    token: string,
    signal: AbortSignal,
  ): Promise<[Response, Content]> {
    const { path, body, read } = call;
    const { sandboxNow, fetch: send = fetch } = this.#options;
    const compact = body instanceof Uint8Array;
    const headers = {
      Authorization: `Bearer ${token}`,
      ...(body && { "Content-Type": compact ? "application/octet-stream" : "application/json" }),
      ...(sandboxNow && { "Umpire-Now": String(Math.round(sandboxNow())) }),
    };
    const post = body && { method: "POST", body: compact ? new Uint8Array(body) : JSON.stringify(body) };
    try {
      const response = await send(this.url + path, { headers, signal, ...post });
      return [response, await read(response)];
    } catch (cause) {
      throw new UmpireError("unreachable", `can't reach ${this.url}: ${messageOf(cause)}`, 0, { cause });
    }
  }
}

/** Ends early when the browser comes back online. */
async function wait(ms: number, signals: Signals): Promise<void> {
  let wake = () => {};
  const woken = new Promise<void>((resolve) => {
    wake = resolve;
  });
  const timer = setTimeout(wake, ms);
  globalThis.addEventListener?.("online", wake);
  try {
    await unlessCancelled(woken, signals);
  } finally {
    clearTimeout(timer);
    globalThis.removeEventListener?.("online", wake);
  }
}

function parseObject(text: string): Record<string, unknown> | null {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" ? value : null;
  } catch {
    return null;
  }
}
