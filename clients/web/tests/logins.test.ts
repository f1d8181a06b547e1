/** Tokens from a real OpenID provider, and from a login with a shared secret, against the real service. */

import assert from "node:assert/strict";
import { createHmac, generateKeyPairSync, type KeyObject, sign } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { after, test } from "node:test";
import Provider from "oidc-provider";
import { until } from "./programs.js";
import { startService } from "./service.js";

const AUDIENCE = "https://game.example";
const SECRET = "a secret that Nakama and Umpire share";
const FLOOD = 300;

type Keys = Record<"RS256" | "RS512" | "PS256" | "ES256" | "ES384" | "EdDSA", KeyObject>;

const newKeys = (): Keys => ({
  RS256: generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey,
  RS512: generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey,
  PS256: generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey,
  ES384: generateKeyPairSync("ec", { namedCurve: "P-384" }).privateKey,
  ES256: generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey,
  EdDSA: generateKeyPairSync("ed25519").privateKey,
});

let answer: RequestListener;
let fetches = 0;
const server = createServer((request, response) => {
  if (request.url === "/jwks") fetches += 1;
  answer(request, response);
}).listen(0, "127.0.0.1");
await once(server, "listening");
after(() => server.close().closeAllConnections());
const ISSUER = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

/** The provider's one client is Ada. The resource that she asks for names the audience and the algorithm. */
function provide(generation: string, keys: Keys): void {
  const jwks = Object.entries(keys).map(([alg, key]) => ({
    ...key.export({ format: "jwk" }),
    alg,
    kid: `${generation}-${alg}`,
  }));
  const getResourceServerInfo = (_: unknown, resource: string) => {
    const [audience, alg] = resource.split("/signed-with/");
    return { scope: "play", audience, accessTokenFormat: "jwt", jwt: { sign: { alg } } };
  };
  const grant = { grant_types: ["client_credentials"], redirect_uris: [], response_types: [] };
  answer = new Provider(ISSUER, {
    clients: [{ client_id: "ada", client_secret: "hers", ...grant }],
    jwks: { keys: jwks },
    features: {
      clientCredentials: { enabled: true },
      devInteractions: { enabled: false },
      resourceIndicators: { getResourceServerInfo },
    },
    extraTokenClaims: () => ({ role: "admin" }),
    ttl: { ClientCredentials: 3_600 },
  }).callback();
}

async function logIn(alg: string, audience = AUDIENCE): Promise<string> {
  const response = await fetch(`${ISSUER}/token`, {
    method: "POST",
    headers: { Authorization: `Basic ${btoa("ada:hers")}` },
    body: new URLSearchParams({
      grant_type: "client_credentials",
      resource: `${audience}/signed-with/${alg}`,
    }),
  });
  const body = await response.json();
  assert.ok(response.ok, JSON.stringify(body));
  return body.access_token;
}

/** A token of the test's own making. Text as the key means HS256. */
function made(header: object, claims: object, key: KeyObject | string): string {
  const parts = [header, { exp: Math.floor(Date.now() / 1_000) + 3_600, ...claims }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const signature =
    typeof key === "string"
      ? createHmac("sha256", key).update(signed).digest()
      : sign("sha256", Buffer.from(signed), key);
  return `${signed}.${signature.toString("base64url")}`;
}

let keys = newKeys();
provide("first", keys);
const service = await startService({
  "nakama.key": `${SECRET}\r\n`,
  "umpire.toml": `
    [[auth.issuers]]
    issuer = "${ISSUER}"
    audience = "${AUDIENCE}"
    jwks_url = "${ISSUER}/jwks"

    [[auth.issuers]]
    issuer = "nakama"
    secret_file = "nakama.key"
    player_claim = "uid"
    player_prefix = "nakama:"`,
});

/** The player whom the service takes a token for, or why it refuses. */
async function ask(token: string, path = "/v1/me"): Promise<string> {
  const response = await fetch(service.url + path, { headers: { Authorization: `Bearer ${token}` } });
  const { player, detail } = await response.json();
  return response.ok ? player : `${response.status}: ${detail}`;
}

const RSA = { alg: "RS256", kid: "first-RS256" };
const ADA = { iss: ISSUER, aud: AUDIENCE, sub: "ada" };

test("each algorithm's token is a player's, even with the role of admin", async () => {
  for (const alg of Object.keys(keys)) {
    const token = await logIn(alg);
    assert.equal(await ask(token), "ada");
    assert.match(await ask(token, "/v1/ledger"), /^403/);
    assert.match(await ask(token, "/v1/players/ben"), /^403/);
  }
  assert.equal(await ask(made(RSA, { ...ADA, aud: ["other", AUDIENCE] }, keys.RS256)), "ada");
  assert.equal(await ask(made(RSA, { ...ADA, aud: undefined, client_id: AUDIENCE }, keys.RS256)), "ada");
  assert.equal(await ask(made(RSA, { ...ADA, aud: undefined, azp: AUDIENCE }, keys.RS256)), "ada");
  assert.match(await ask(made(RSA, { ...ADA, aud: "other", azp: AUDIENCE }, keys.RS256)), /^401/);
  assert.equal(await ask(await service.run("token", "--player", "ben")), "ben");
});

test("the wrong issuer, audience, algorithm, key or time is refused", async () => {
  const publicKey = String((await (await fetch(`${ISSUER}/jwks`)).json()).keys[0].n);
  const refused: [string, RegExp][] = [
    [await logIn("RS256", "https://other.example"), /`aud`/],
    [made(RSA, { ...ADA, aud: undefined }, keys.RS256), /`aud`/],
    [made(RSA, { ...ADA, iss: "https://other.example" }, keys.RS256), /`iss`/],
    [made({ ...RSA, alg: "HS256" }, ADA, publicKey), /HS256/],
    [made({ ...RSA, alg: "HS256" }, ADA, SECRET), /HS256/],
    [made({ ...RSA, alg: "none" }, ADA, "").replace(/[^.]*$/, ""), /JWT/],
    [made({ ...RSA, kid: "first-ES256" }, ADA, keys.RS256), /can't be used/],
    [made(RSA, ADA, newKeys().RS256), /signature/],
    [made(RSA, { ...ADA, exp: 1_700_000_000 }, keys.RS256), /expired/],
    [made(RSA, { ...ADA, exp: undefined }, keys.RS256), /`exp`/],
    [made(RSA, { ...ADA, nbf: 4_000_000_000 }, keys.RS256), /not valid yet/],
  ];
  for (const [token, cause] of refused) {
    const said = await ask(token);
    assert.match(said, /^401/);
    assert.match(said, cause);
  }
});

test("a shared secret names its players by another claim, and neither login can claim the other's", async () => {
  const nakama = made({ alg: "HS256" }, { uid: "ada", usn: "Ada", role: "admin" }, SECRET);
  assert.equal(await ask(nakama), "nakama:ada");
  assert.match(await ask(nakama, "/v1/ledger"), /^403/);
  assert.match(await ask(made({ alg: "HS256" }, { uid: "ada" }, "a guess")), /^401.*signature/);
  assert.match(await ask(made(RSA, { ...ADA, sub: "nakama:ada" }, keys.RS256)), /^401.*another login/);
});

test("a rotation is followed at once, and made-up key ids cause few fetches", async () => {
  const old = await logIn("ES256");
  assert.equal(await ask(old), "ada");
  keys = newKeys();
  provide("second", keys);
  assert.equal(await ask(await logIn("ES256")), "ada");
  assert.match(await ask(old), /^401/);

  const before = fetches;
  const flood = Array.from({ length: FLOOD }, (_, kid) => made({ ...RSA, kid: `${kid}` }, ADA, keys.RS256));
  for (const said of await Promise.all(flood.map((token) => ask(token)))) assert.match(said, /^401/);
  assert.ok(fetches - before < FLOOD / 10, `${fetches - before} fetches`);
});

test("the keys outlast the provider's outage, and a restart during it", async () => {
  const token = await logIn("EdDSA");
  answer = (request) => request.socket.destroy();
  assert.equal(await ask(token), "ada");
  await service.restart();
  assert.equal(await ask(token), "ada");

  keys = newKeys();
  const early = made({ ...RSA, kid: "third-RS256" }, ADA, keys.RS256);
  assert.match(await ask(early), /^503/);
  provide("third", keys);
  await until(async () => (await ask(early)) === "ada");
});
