/** Writes the parts of the client that are made from other files: the API's types, and the engine as text. */

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { compile, type JSONSchema } from "json-schema-to-typescript";

const PACKAGE = new URL("../../", import.meta.url);
const GENERATED = new URL("client/generated/", PACKAGE);

/** The schemas that the client names. The generator adds those that they refer to. */
const WANTED = [
  ...[
    "StartAnswer",
    "UnsettledSession",
    "MoveAnswer",
    "Receipt",
    "PlayerAnswer",
    "PublishedGame",
    "ConfigAnswer",
    "Boards",
    "BoardPage",
    "BoardReplay",
    "Goods",
    "Code",
    "Verb",
    "Replay",
    "Verdict",
  ],
  ...["Rhythm", "Bubble", "Wind"].flatMap((game) => [`${game}Setup`, `${game}Outcome`]),
];

async function readSchema(file: string) {
  const text = await readFile(new URL(`../../schemas/${file}`, PACKAGE), "utf8");
  return JSON.parse(text.replaceAll("#/components/schemas/", "#/$defs/"), closed);
}

/**
 * The schemas allow for the names and fields of later releases, so that a client which checks answers can read them.
 * TypeScript checks none, and its types are of most use when they list exactly what is known today.
 */
function closed(key: string, value: unknown): unknown {
  if (key === "additionalProperties" && value === true) return undefined;
  const known = (value as JSONSchema | null)?.["x-extensible-enum"];
  return known ? { type: "string", enum: known } : value;
}

async function schemaTypes(): Promise<string> {
  const api = await readSchema("openapi.json");
  const { $defs: replayParts, ...replay } = await readSchema("replay.schema.json");
  const root: JSONSchema = {
    properties: Object.fromEntries(WANTED.map((name) => [name, { $ref: `#/$defs/${name}` }])),
    $defs: { ...api.components.schemas, ...replayParts, Replay: replay },
  };
  return compile(root, "Schemas", {
    bannerComment: "// Generated from schemas/ by codegen/generate.ts.",
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
  });
}

/** Gzipped, because bundlers warn of a module as large as the plain bytes would make it. */
async function embeddedEngine(): Promise<string> {
  const base64 = gzipSync(await readFile(new URL("client/wasm/engine_bg.wasm", PACKAGE))).toString("base64");
  return `export const base64: string = "${base64}";\n`;
}

await mkdir(GENERATED, { recursive: true });
await writeFile(new URL("schemas.ts", GENERATED), await schemaTypes());
await writeFile(new URL("embedded_engine.ts", GENERATED), await embeddedEngine());
