import { createHmac } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

/** Signs players' tokens as a studio's login would, which is far quicker than running `umpire token` for each. */
export async function tokenSigner(ledger: string): Promise<(player: string, lifeSeconds?: number) => string> {
  const { generations } = JSON.parse(await readFile(join(ledger, "keys.json"), "utf8"));
  const { id, token_secret } = generations[0];
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString("base64url");
  return (sub, lifeSeconds = 3_600) => {
    const claims = { sub, role: "player", aud: "umpire", exp: Math.round(Date.now() / 1_000) + lifeSeconds };
    const signed = `${encode({ alg: "HS256", kid: String(id) })}.${encode(claims)}`;
    return `${signed}.${createHmac("sha256", token_secret).update(signed).digest("base64url")}`;
  };
}
