/** Stands in for a studio's servers, on loopback: runs Umpire, serves the arcade, and logs anyone in. */

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export interface Login {
  url: string;
  player: string;
  token: string;
  sandbox: boolean;
}

export interface HostOptions {
  /** The `umpire` program. */
  program: string;
  /** Where the ledger and its config go. */
  folder: string;
  /** The arcade's. The service takes the next. With 0, both take any that is free. */
  port: number;
  sandbox: boolean;
  /** More of the service's config, as TOML. */
  config?: string;
  /** Assets of that config, which each player is given once. */
  gift?: Record<string, number>;
}

export interface Host {
  url: string;
  login(player: string): Promise<Login>;
  /** Signs a token, for the flags of `umpire token` that say whose it is. */
  sign(...who: string[]): Promise<string>;
  /** Makes a module's file the newest rules of its game. */
  publish(module: string): Promise<void>;
  /** Settles when the service has ended. */
  ended: Promise<unknown>;
  close(): Promise<void>;
}

const PACKAGE = new URL("../../", import.meta.url);
const MEDIA_TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};
/** Enough for level 5, which opens Rhythm Tap. Its request id makes it count once for each player. */
const WELCOME = { request_id: "arcade-welcome", reason: "Welcome to the arcade", xp: 156 };
const GIFT = { request_id: "arcade-gift", reason: "Something to try the games with" };

export async function startHost(options: HostOptions): Promise<Host> {
  const { program, folder, port, sandbox } = options;
  const pages = createServer().listen(port, "127.0.0.1");
  await once(pages, "listening");
  const url = `http://127.0.0.1:${(pages.address() as AddressInfo).port}`;

  const [data, config] = [join(folder, "ledger"), join(folder, "umpire.toml")];
  await mkdir(folder, { recursive: true });
  // A config that names a game of its own offers no built-in one unless it says so.
  const builtIn = 'built_in = ["rhythm", "bubble", "wind"]';
  await writeFile(config, `${builtIn}\n[http]\ncors_origins = ["${url}"]\n${options.config ?? ""}`);
  const serve = ["serve", "--data", data, "--config", config, "--listen", `127.0.0.1:${port && port + 1}`];
  const service = spawn(program, sandbox ? [...serve, "--sandbox"] : serve, {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(service, "exit").finally(() => pages.close().closeAllConnections());
  const failed = ended.then(() => Promise.reject(new Error("`umpire serve` ended before it was ready")));
  const [serviceUrl] = await Promise.race([once(createInterface(service.stdout), "line"), failed]);

  const run = async (...words: string[]) =>
    (await promisify(execFile)(program, [...words, "--data", data])).stdout.trim();
  const sign = (...who: string[]) => run("token", ...who);
  const welcomed = new Set<string>();
  const grant = async (player: string, goods: object) => {
    const backend = await sign("--staff", "arcade", "--role", "backend");
    const granted = await fetch(`${serviceUrl}/v1/players/${encodeURIComponent(player)}/grants`, {
      method: "POST",
      headers: { Authorization: `Bearer ${backend}`, "Content-Type": "application/json" },
      body: JSON.stringify(goods),
    });
    if (!granted.ok) throw new Error(`the welcome grant was refused: ${await granted.text()}`);
  };
  const welcome = async (player: string) => {
    await grant(player, WELCOME);
    if (options.gift) await grant(player, { ...GIFT, assets: options.gift });
    welcomed.add(player);
  };
  const host: Host = {
    url,
    ended,
    sign,
    async publish(module) {
      await run("ledger", "publish", module, "--reason", "The arcade offers it");
    },
    async login(player) {
      // Only the first login needs the service, so a player can come back to a saved game while it is down.
      if (!welcomed.has(player)) await welcome(player);
      return { url: serviceUrl, player, token: await sign(`--player=${player}`), sandbox };
    },
    async close() {
      service.kill();
      await ended;
    },
  };
  pages.on("request", (request, response) => {
    const reply = ([status, type, body]: Answer) =>
      response.writeHead(status, { "Content-Type": type, "Cache-Control": "no-store" }).end(body);
    answer(host, request).then(reply, (error) => reply([400, "text/plain", String(error)]));
  });
  return host;
}

type Answer = [status: number, type: string, body: string | Buffer];

async function answer(host: Host, request: IncomingMessage): Promise<Answer> {
  // Another site's name, pointed at loopback, must not be given tokens.
  if (`http://${request.headers.host}` !== host.url)
    return [403, "text/plain", `The arcade is at ${host.url}`];
  const { pathname, searchParams } = new URL(request.url ?? "/", host.url);
  if (pathname === "/login") {
    return [200, "application/json", JSON.stringify(await host.login(searchParams.get("player") || "guest"))];
  }
  const file = fileOf(pathname);
  const body = file && (await readFile(new URL(file, PACKAGE)).catch(() => undefined));
  return body ? [200, MEDIA_TYPES[extname(file)] ?? "text/plain", body] : [404, "text/plain", "Not found"];
}

function fileOf(path: string): string | undefined {
  if (path === "/") return "arcade/index.html";
  if (path === "/style.css") return "arcade/style.css";
  if (/^\/dist(\/\w+)+\.(js|wasm)$/.test(path)) return `.${path}`;
  return /^\/arcade(\/\w+)+\.js$/.test(path) ? `build${path}` : undefined;
}
