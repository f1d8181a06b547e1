/** Requests to the service, and how they are retried. */

import { type ErrorCode, isTransient, UmpireError } from "./error.js";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;

export interface HttpOptions {
  /** Where the service is, such as `https://umpire.example.com`. */
  url: string;
  /** The player's bearer token. A function is asked before every request, so it can renew the token. */
  token: string | (() => string | Promise<string>);
  /** How long one request may take: 15,000 by default. */
  timeoutMs?: number;
  /** For a sandbox only: the instant to send as `Umpire-Now`. */
  sandboxNow?: () => number;
  /** Replaces the global `fetch`. */
  fetch?: (url: string, request: RequestInit) => Promise<Response>;
}

export class Http {
  readonly url: string;
  readonly #options: HttpOptions;
  readonly #closing = new AbortController();

  constructor(options: HttpOptions) {
    if (!/^(https?:\/\/|\/)/i.test(options.url)) {
      throw new UmpireError("malformed", `the url "${options.url}" must begin with http://, https:// or /`);
    }
    this.url = options.url.trim().replace(/\/+$/, "");
    this.#options = options;
  }

  /** Sends a request, up to `tries` times while its failure is one that passes. Every route is safe to repeat. */
  async send<Answer>(
    path: string,
    body?: object,
    tries = 4,
    onRetry?: (error: UmpireError) => void,
  ): Promise<Answer> {
    for (let tried = 1; ; tried++) {
      try {
        return await this.#once(path, body);
      } catch (error) {
        const renewable =
          error instanceof UmpireError &&
          error.code === "unauthorized" &&
          typeof this.#options.token === "function";
        if (tried >= tries || !(renewable || isTransient(error))) throw error;
        onRetry?.(error);
        // The jitter keeps players who lost the service together from all coming back together.
        const backoffMs =
          Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** (tried - 1)) * (1 - Math.random() / 2);
        await this.#wait(Math.max(backoffMs, error.retryAfterMs));
      }
    }
  }

  close(): void {
    this.#closing.abort(new UmpireError("closed", "the client was closed"));
  }

  async #once<Answer>(path: string, body?: object): Promise<Answer> {
    const [response, text] = await this.#exchange(path, body);
    const answer = parseObject(text);
    const retryAfterMs = 1_000 * Number(response.headers.get("Retry-After")) || 0;
    if (response.status === 202) throw new UmpireError("unavailable", "the replay is queued", retryAfterMs);
    if (response.ok && answer) return answer as Answer;
    if (typeof answer?.code === "string" && typeof answer.detail === "string") {
      throw new UmpireError(answer.code as ErrorCode, answer.detail, retryAfterMs);
    }
    // A proxy or a captive portal spoke, so the service has yet to.
    const problem = `${this.url} answered ${response.status}, but not as Umpire does`;
    throw new UmpireError("unreachable", problem, retryAfterMs);
  }

  async #exchange(path: string, body?: object): Promise<[Response, string]> {
    const { token, timeoutMs = 15_000, sandboxNow, fetch: send = fetch } = this.#options;
    const closing = this.#closing.signal;
    const request = new AbortController();
    const abort = () => request.abort(new Error(`no answer in ${timeoutMs} ms`));
    const timer = setTimeout(abort, timeoutMs);
    closing.addEventListener("abort", abort);
    try {
      closing.throwIfAborted();
      const headers = {
        Authorization: `Bearer ${(typeof token === "string" ? token : await token()).trim()}`,
        ...(body && { "Content-Type": "application/json" }),
        ...(sandboxNow && { "Umpire-Now": String(Math.round(sandboxNow())) }),
      };
      const post = body && { method: "POST", body: JSON.stringify(body) };
      const response = await send(this.url + path, { headers, signal: request.signal, ...post });
      return [response, await response.text()];
    } catch (error) {
      closing.throwIfAborted();
      const cause = error instanceof Error ? error.message : String(error);
      throw new UmpireError("unreachable", `can't reach ${this.url}: ${cause}`);
    } finally {
      clearTimeout(timer);
      closing.removeEventListener("abort", abort);
    }
  }

  /** Ends early when the browser comes back online, or the client is closed. */
  #wait(ms: number): Promise<void> {
    const closing = this.#closing.signal;
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        globalThis.removeEventListener?.("online", wake);
        closing.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, closing.aborted ? 0 : ms);
      globalThis.addEventListener?.("online", wake);
      closing.addEventListener("abort", wake);
    });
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
