/** What lies between a client and the service. It is a proxy on loopback that can be made to misbehave. */

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface Message {
  status: number;
  body: Buffer | string;
}

export interface Request {
  token: string;
  body: Buffer | string;
}

/** Gives the answer that the client gets, or nothing to break its connection. `forward` asks the service. */
export type Meddler = (
  request: Request,
  forward: (request: Request) => Promise<Message>,
) => Promise<Message | undefined>;

export class Network {
  /** The path of each request so far. */
  readonly paths: string[] = [];
  readonly #server = createServer((request, response) => void this.#answer(request, response));
  readonly #meddlers: { ending: string; meddle: Meddler }[] = [];
  readonly #replacedTokens = new Map<string, string>();

  constructor(readonly serviceUrl: string) {}

  /** Gives the address for clients. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  count(ending: string): number {
    return this.paths.filter((path) => path.endsWith(ending)).length;
  }

  /** Meddles with one request whose path has this ending: the next that no earlier call has claimed. */
  meddle(ending: string, meddle: Meddler): void {
    this.#meddlers.push({ ending, meddle });
  }

  /** The service gets the request, and the client's connection then breaks. */
  loseReply(ending: string): void {
    this.meddle(ending, async (request, forward) => void (await forward(request)));
  }

  /** Resolves once a request is stuck, before or after the service has got it. It is never answered. */
  hang(ending: string, where: "before" | "after"): Promise<void> {
    return new Promise((resolve) => {
      this.meddle(ending, async (request, forward) => {
        if (where === "after") await forward(request);
        resolve();
        return new Promise(() => {});
      });
    });
  }

  /** From now on the service sees another token in place of this one, so a test need not wait for it to expire. */
  replaceToken(token: string, replacement: string): void {
    this.#replacedTokens.set(token, replacement);
  }

  async #answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url: path = "", method = "GET" } = incoming;
    this.paths.push(path);
    const forward = async ({ token, body }: Request): Promise<Message> => {
      const headers = { Authorization: `Bearer ${this.#replacedTokens.get(token) ?? token}` };
      const post = method === "POST" && { method, body: new Uint8Array(Buffer.from(body)) };
      const answer = await fetch(this.serviceUrl + path, { headers, ...post });
      return { status: answer.status, body: Buffer.from(await answer.arrayBuffer()) };
    };
    const token = incoming.headers.authorization?.replace("Bearer ", "") ?? "";
    const request = { token, body: await buffer(incoming) };
    const index = this.#meddlers.findIndex(({ ending }) => path.endsWith(ending));
    const [meddler] = index < 0 ? [] : this.#meddlers.splice(index, 1);
    const answer = await (meddler ? meddler.meddle(request, forward) : forward(request));
    if (answer) response.writeHead(answer.status, { Connection: "close" }).end(answer.body);
    else response.destroy();
  }
}
