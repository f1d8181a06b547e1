/** Carries out the commands of harness/commands.ts with the npm client. */

import { createInterface } from "node:readline";
import { Client, type ModuleGame, UmpireError } from "umpire-web";
import type { Command, Commands } from "../harness/commands.js";
import { FolderStorage } from "./folder_storage.js";

let client: Client<{ trial: unknown; tiles: unknown }>;
let game: ModuleGame;

async function open({ url, player, tokens, folder }: Commands["open"][0]) {
  const token = () => tokens[0] ?? "";
  const onUnauthorized = () => void tokens.shift();
  client = new Client({ url, player, token, onUnauthorized, storage: new FolderStorage(folder) });
  return { items: await client.outbox.flush() };
}

/** Runs the game's clock from 0 to `ms`, and no further, so that only the harness lets time pass. */
async function during(ms: number, act: () => { reason: string | null } | Promise<{ reason: string | null }>) {
  game.play(0);
  const result = act();
  game.pause(ms);
  return standing((await result).reason);
}

function standing(refusal: string | null = null) {
  return { session: game.started?.session, refusal: refusal ?? "", over: game.over, outcome: game.outcome };
}

async function carryOut(command: Command): Promise<unknown> {
  switch (command.do) {
    case "open":
      return open(command);
    case "start": {
      const { version, board } = command;
      const options = { ...(version && { rules: version }), ...(board && { board }) };
      game = await client.start(command.game, { ...command.setup }, options);
      return standing();
    }
    case "resume":
      game = (await client.resume(command.session)) as ModuleGame;
      if (game.pending) await game.ask(game.pending, 0);
      game.pause(0);
      return standing();
    case "input":
      return during(0, () => game.input({ do: command.verb, ...command.values }, 0));
    case "ask":
      return during(0, () => game.ask({ do: command.verb, ...command.values }, 0));
    case "advance":
      return during(command.ms, () => ({ reason: null }));
    case "submit":
      return client.submit(game);
    case "unfinished":
      return { items: (await client.unfinished(await client.player())).map(({ started }) => started) };
    case "player":
      return client.player();
    case "boards":
      return { items: await client.boards() };
    case "board":
      return client.board(command.name, command.query);
  }
}

for await (const line of createInterface(process.stdin)) {
  const answer = await carryOut(JSON.parse(line)).catch((error: unknown) => {
    if (!(error instanceof UmpireError)) throw error;
    return { error: error.code, detail: error.message };
  });
  console.log(JSON.stringify(answer));
}
process.exit();
