/** The wallet, whatever needs the player's attention, and the choice of game. */

import type { Board, Player } from "umpire-web";
import type { Account } from "./account.js";
import { boardFlow } from "./boards/board.js";
import { BOARDS, isArcadeBoard } from "./boards/names.js";
import { GAMES, nameOf } from "./catalogue.js";
import { button, type Child, div, element, identified, note } from "./dom.js";
import { config, termsOf, totalPlaysLeft } from "./economy.js";
import { explain } from "./failure.js";
import { type ArcadeName, type ArcadeReceipt, type ArcadeUnfinished, isOwn, OWN_NAMES } from "./games.js";
import { enter, open } from "./navigation.js";
import { showReceipt } from "./receipt.js";
import { standingOf } from "./receipt_standing.js";
import { collect, resume } from "./session.js";
import { choose } from "./start.js";
import type { View } from "./view.js";
import { counted, deadlineTime, dollars, figure, readyTime, title } from "./wording.js";

/** Another device can spend a play at any time, so the screen is never older than this. */
const REFRESH_MS = 30_000;
/** Keeps a device whose clock is ahead from asking without end. */
const OVERDUE_REFRESH_MS = 3_000;
/** The other games pay only at their end, and the client then sends them at once. */
const PAID_PART_WAY: readonly ArcadeName[] = ["bubble", "tiles"];
const ASSET_ICONS: Record<string, string> = { tickets: "🎫", gems: "💎", booster: "🚀" };

/** What the screen shows. Until the service answers, and when it can't, there is only what this device has saved. */
interface Overview {
  player?: Player;
  /** The games that the service has. */
  offered: ArcadeName[];
  unfinished: ArcadeUnfinished[];
  receipts: ArcadeReceipt[];
  boards?: Board[] | "unavailable";
  failure?: unknown;
}

export async function home(view: View, account: Account): Promise<void> {
  const saved = async (): Promise<Overview> => ({
    offered: [],
    unfinished: playable(await account.client.unfinished()),
    receipts: [],
  });
  let wake = () => {};
  const refresh = () => wake();
  account.addEventListener("change", refresh, { signal: view.signal });
  for (const name of ["focus", "online", "visibilitychange"])
    addEventListener(name, refresh, { signal: view.signal });

  view.show("home", ...draw(account, await saved(), refresh), view.ifSlow("Try again", refresh));
  for (;;) {
    // Made before the request, so that news which arrives during it brings another refresh.
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const loading = load(account).catch(
      async (failure: unknown): Promise<Overview> => ({ ...(await saved()), failure }),
    );
    // A request that hangs must not hold up the next try.
    const overview = await Promise.race([loading, woken]);
    view.signal.throwIfAborted();
    if (!overview) continue;
    view.redraw(...draw(account, overview, refresh));
    const timer = setTimeout(wake, msUntilRefresh(overview.player));
    await woken;
    clearTimeout(timer);
    view.signal.throwIfAborted();
  }
}

async function load(account: Account): Promise<Overview> {
  const { client } = account;
  // Boards that can't be had must not keep the player from the games.
  const listing = client.boards().catch(() => "unavailable" as const);
  const [player, published, boards] = await Promise.all([account.player(), client.games(), listing]);
  const isOn = (name: ArcadeName) =>
    isOwn(name) ? published.some(({ game }) => game === name) : config().built_in.includes(name);
  const offered = (Object.keys(GAMES) as ArcadeName[]).filter(isOn);
  const unread = await Promise.all(account.unread.words.map((session) => receiptOf(account, session)));
  const unfinished = playable(await client.unfinished(player));
  return { player, offered, unfinished, receipts: unread.flat(), boards };
}

/** The service may have games that the arcade has no screens for. */
function playable(unfinished: ArcadeUnfinished[]): ArcadeUnfinished[] {
  return unfinished.filter(({ started }) => Object.hasOwn(GAMES, started.game));
}

/** A receipt that can't be had is left out, so that it never keeps the player from the games. */
async function receiptOf({ client }: Account, session: string): Promise<ArcadeReceipt[]> {
  const found = await client.session(session).catch(() => undefined);
  return found && "payment" in found ? [found] : [];
}

function msUntilRefresh(player: Player | undefined): number {
  const changes = [
    player?.wind_ready_at,
    ...OWN_NAMES.map((name) => player?.games?.[name]?.ready_at),
    player?.next_energy_at,
    player?.buff?.until,
    player?.day_resets_at,
  ];
  const untilChange = Math.min(...changes.map((instant) => instant ?? Infinity)) - Date.now();
  return untilChange > 0 ? Math.min(untilChange, REFRESH_MS) : OVERDUE_REFRESH_MS;
}

function draw(
  account: Account,
  { player, offered, unfinished, receipts, boards = [], failure }: Overview,
  refresh: () => void,
): Child[] {
  const loading = !player && failure === undefined;
  return [
    element("h1", "logo", "Umpire Arcade"),
    note(account.name, player && ` · Level ${player.level} · ${figure(player.xp)} XP`),
    player && wallet(player, offered),
    loading && note("Loading…"),
    failure !== undefined && div("banner warning", explain(failure).advice, retryButton(refresh)),
    ...banners(account, player, refresh),
    ...receipts.map((receipt) => receiptRow(account, receipt)),
    ...unfinished.map((session) => unfinishedRow(account, session)),
    offered.includes("tiles") && boardCards(account, boards),
    ...(player ? offered.map((name) => gameCard(account, name, player)) : []),
    ...(player ? footnotes(player) : []),
  ];
}

function wallet(player: Player, offered: ArcadeName[]): HTMLElement {
  const plays = totalPlaysLeft(offered, player);
  const assets = Object.entries(player.assets ?? {}).filter(([, amount]) => amount !== 0);
  return div(
    "wallet",
    tile("coins", "🪙", figure(player.coins), player.coins === 1 ? "coin" : "coins"),
    tile("cash", "💵", dollars(player.cash_cents), "cash"),
    tile("energy", "🔋", figure(player.energy), "energy"),
    tile("plays", "🎟️", figure(plays), plays === 1 ? "play left" : "plays left"),
    ...assets.map(([name, amount]) =>
      tile("asset", ASSET_ICONS[name] ?? "🎁", figure(amount), title(name).toLowerCase()),
    ),
  );
}

function tile(name: string, icon: string, amount: string, label: string): HTMLElement {
  return div(name, div("", icon), element("b", "", amount), element("small", "", label));
}

function retryButton(refresh: () => void): HTMLElement {
  const retry = () => {
    made.textContent = "Trying…";
    refresh();
  };
  const made = identified("retry", button("", retry, "Try again"));
  return made;
}

function banners(account: Account, player: Player | undefined, refresh: () => void): Child[] {
  const { client, refusal } = account;
  const dismiss = () => {
    account.refusal = undefined;
    refresh();
  };
  const waiting = client.outbox.sessions;
  const saved = !waiting.some((session) => client.unsaved.includes(session));
  const safety = saved ? "Saved on this device." : "Not saved on this device: keep this page open.";
  return [
    waiting.length > 0 &&
      div(
        `banner sending ${saved ? "" : "warning"}`,
        `📮 Sending ${counted(waiting.length, "finished game")}. ${safety}`,
      ),
    refusal &&
      div(
        "banner warning",
        `A finished game was refused: ${refusal.message}.`,
        identified("dismiss", button("", dismiss, "OK")),
      ),
    player?.buff &&
      div("banner", `📈 Income +${player.buff.percent - 100}% until ${readyTime(player.buff.until)}`),
  ];
}

function row(id: string, action: () => void, heading: string, ...lines: string[]): HTMLElement {
  const words = div("words", element("b", "", heading), ...lines.map((line) => element("small", "", line)));
  return identified(id, button("card notice", action, words, div("", "›")));
}

function receiptRow(account: Account, receipt: ArcadeReceipt): HTMLElement {
  const show = () => enter((view) => showReceipt(view, account, receipt));
  return row(
    `receipt-${receipt.session}`,
    show,
    `Receipt for ${GAMES[receipt.game].name}`,
    standingOf(account, receipt).stamp,
  );
}

function unfinishedRow(account: Account, unfinished: ArcadeUnfinished): HTMLElement {
  const { started, progress, hasWinnings } = unfinished;
  const where = { here: [], another_tab: ["Open in another tab"], elsewhere: ["Not saved on this device"] }[
    progress
  ];
  const finish = started.board
    ? "Ranked only until the challenge ends"
    : `Finish by ${deadlineTime(started.expires_at)}`;
  const deadline = finish + (started.rewarded ? "" : " · practice");
  const play = () => enter((view) => resume(view, account, unfinished));
  const resumeRow = row(`resume-${started.session}`, play, `Resume ${nameOf(started)}`, deadline, ...where);
  if (!hasWinnings || progress !== "here" || !PAID_PART_WAY.includes(started.game)) return resumeRow;
  const collectNow = () => enter((view) => collect(view, account, started));
  return div(
    "banner uncollected",
    "🎁 What you have won counts only once you collect it.",
    resumeRow,
    identified(`collect-${started.session}`, button("", collectNow, "End it and collect now")),
  );
}

function gameCard(account: Account, name: ArcadeName, player: Player): HTMLElement {
  const { icon, name: heading, about } = GAMES[name];
  const { cost, playsLeft, blocked } = termsOf(name, player);
  const plays =
    playsLeft === 0 ? "Practice, no reward" : playsLeft !== null && `${counted(playsLeft, "play")} left`;
  const tags = div("tags", div("tag", blocked ?? cost), !blocked && plays && div("tag", plays));
  const words = div("words", element("b", "", heading), element("small", "", about), tags);
  const pick = () => open((view) => choose(view, account, name, player));
  return identified(name, button(`card ${name}`, !blocked && pick, div("icon", icon), words));
}

function boardCards(account: Account, boards: Board[] | "unavailable"): Child {
  if (boards === "unavailable")
    return div("banner warning", "The leaderboards are unavailable at the moment.");
  const cards = boards.flatMap(({ name, attempts_left }) => {
    if (!isArcadeBoard(name)) return [];
    const about = attempts_left === null ? "Tiles" : `${counted(attempts_left, "attempt")} left`;
    const show = () => open(boardFlow(account, name));
    const { icon, name: heading } = BOARDS[name];
    return [identified(name, button("", show, div("icon", icon), heading, element("small", "", about)))];
  });
  return cards.length > 0 && div("buttons boards", ...cards);
}

function footnotes(player: Player): Child[] {
  const pantry = Object.entries(player.food ?? {}).filter(([, count]) => count !== 0);
  return [
    note(`Rewarded plays and the free play are renewed at ${readyTime(player.day_resets_at)}.`),
    player.next_energy_at !== null && note(`+1 energy at ${readyTime(player.next_energy_at)}`),
    pantry.length > 0 &&
      note(`Pantry: ${pantry.map(([food, count]) => `${title(food)} ×${count}`).join(", ")}`),
  ];
}
