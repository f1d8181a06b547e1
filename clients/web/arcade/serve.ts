/** What `cargo xtask web --serve` runs: `node serve.js UMPIRE FOLDER`. */

import { fileURLToPath } from "node:url";
import { OWN_NAMES } from "./games.js";
import { startHost } from "./host.js";
import { OWN_GAMES } from "./own_games.js";

const [program = "umpire", folder = "arcade-data"] = process.argv.slice(2);
// The port is fixed because the browser keeps the outbox by origin.
const port = Number(process.env.ARCADE_PORT ?? 7430);

try {
  const host = await startHost({ program, folder, port, sandbox: false, ...OWN_GAMES });
  for (const name of OWN_NAMES) {
    const module = fileURLToPath(new URL(`../modules/${name}.js`, import.meta.url));
    await host.publish(module).catch((error: Error) => {
      console.error(`The arcade goes on without the newest ${name}: ${error.message}`);
    });
  }
  console.log(`The arcade is at ${host.url}\nIts ledger is in ${folder}. Press Ctrl-C to stop.`);
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void host.close());
  await host.ended;
} catch (error) {
  console.error(`Can't start the arcade: ${error instanceof Error ? error.message : error}`);
  console.error(`It needs ports ${port} and ${port + 1}. Set ARCADE_PORT to use others.`);
  process.exit(1);
}
