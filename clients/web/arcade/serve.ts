/** What `cargo xtask web --serve` runs: `node serve.js UMPIRE FOLDER`. */

import { fileURLToPath } from "node:url";
import { startHost } from "./host.js";
import { TILES_CONFIG } from "./tiles/rules.js";

const [program = "umpire", folder = "arcade-data"] = process.argv.slice(2);
// The port is fixed because the browser keeps the outbox by origin.
const port = Number(process.env.ARCADE_PORT ?? 7430);

try {
  const host = await startHost({ program, folder, port, sandbox: false, config: TILES_CONFIG });
  await host.publish(fileURLToPath(new URL("../modules/tiles.js", import.meta.url))).catch((error: Error) => {
    console.error(`The arcade goes on without the newest Tiles: ${error.message}`);
  });
  console.log(`The arcade is at ${host.url}\nIts ledger is in ${folder}. Press Ctrl-C to stop.`);
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void host.close());
  await host.ended;
} catch (error) {
  console.error(`Can't start the arcade: ${error instanceof Error ? error.message : error}`);
  console.error(`It needs ports ${port} and ${port + 1}. Set ARCADE_PORT to use others.`);
  process.exit(1);
}
