/** A player's device in Node, on a network that the tests can break. */

import type { TestContext } from "node:test";
import { Client, type ClientOptions, type WindGame } from "umpire-web";
import { MapStorage } from "./map_storage.js";
import { OWN_GAMES_CONFIG } from "./own_modules.js";
import { NOON, throwawayHost } from "./programs.js";

export const host = await throwawayHost(undefined, OWN_GAMES_CONFIG);
export const SONG = { song: "morning-munch", pet: "munchlet" } as const;

export type Fault = (send: () => Promise<Response>) => Promise<Response>;
export const offline: Fault = () => Promise.reject(new Error("no network"));
export const replyLost: Fault = (send) => send().then(offline as () => Promise<Response>);
export const answering =
  (status: number, body: string, headers = {}): Fault =>
  async () =>
    new Response(body, { status, headers });

/** A new player's device. Each request takes the next of its `faults`, and each `load` is a fresh page. */
export async function device(context: TestContext) {
  const login = await host.login(`Zoë/${context.name.slice(0, 60)}?`);
  const state = { now: NOON, faults: [] as Fault[], storage: new MapStorage() };
  const load = <Own = Record<never, never>>(options: Partial<ClientOptions<Own>> = {}) => {
    const client = new Client<Own>({
      ...login,
      storage: state.storage,
      timeoutMs: 120_000,
      sandboxNow: () => state.now,
      fetch: (url, request) => (state.faults.shift() ?? ((send) => send()))(() => fetch(url, request)),
      ...options,
    });
    context.after(() => client.close());
    return client;
  };
  return Object.assign(state, { load, login });
}

export async function wound(client: Client): Promise<WindGame> {
  const game = await client.start("wind", { watch: "starter" });
  while (!game.state.end) game.steady(0);
  return game;
}
