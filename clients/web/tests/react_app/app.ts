/** A studio's page, written as React's manual would have it. Vite serves and builds it in `pack.test.ts`. */

import { createElement, StrictMode, useEffect, useMemo, useState } from "react";
import { createRoot } from "react-dom/client";
import { Client } from "umpire-web";

const { player = "", token = "" } = Object.fromEntries(new URLSearchParams(location.search));
let effectRuns = 0;

async function play(client: Client): Promise<string> {
  const game = await client.start("wind", { watch: "starter" });
  while (!game.state.end) game.steady();
  const { reward } = await client.submit(game);
  return `Paid ${reward.cash_cents} cents, with ${effectRuns} runs of the effect`;
}

function App() {
  const client = useMemo(() => new Client({ url: location.origin, player, token, timeoutMs: 120_000 }), []);
  const [energy, setEnergy] = useState<number>();
  const [result, setResult] = useState<string>();
  useEffect(() => {
    effectRuns++;
    client.player().then(
      (wallet) => setEnergy(wallet.energy),
      (error) => error.code === "closed" || setResult(String(error)),
    );
    return () => client.close();
  }, [client]);

  if (result) return createElement("output", null, result);
  const onClick = () => void play(client).catch(String).then(setResult);
  return createElement("button", { type: "button", onClick }, `Play with ${energy} energy`);
}

createRoot(document.querySelector("main") as HTMLElement).render(
  createElement(StrictMode, null, createElement(App)),
);
