/** A leaderboard's screen: its terms, the way in, and its ranks in this period or the last. */

import { type Board, type BoardEntry, type BoardPage, UmpireError } from "umpire-web";
import type { Account } from "../account.js";
import { button, type Child, div, element, facts, identified, note } from "../dom.js";
import { termsOf } from "../economy.js";
import { explain } from "../failure.js";
import { type Flow, open } from "../navigation.js";
import { startPlain } from "../start.js";
import type { View } from "../view.js";
import { deadlineTime, figure, goods } from "../wording.js";
import { BOARDS, type BoardName } from "./names.js";
import { rankList } from "./ranks.js";
import { watchEntry } from "./watch.js";

type Period = "current" | "previous";

const TOP = 10;
const NEIGHBOURS = 5;

/** The flow remembers its period, so that Back from a play that was watched returns to the same list. */
export function boardFlow(account: Account, name: BoardName): Flow {
  let period: Period = "current";
  return (view) =>
    new Promise((_, fail) => {
      let latestTurn = 0;
      const draw = (...children: Child[]) =>
        view.redraw(view.titleBar(BOARDS[name].name), tabs(name, period, turn), ...children);
      const turn = (next: Period): void => void show(next).catch(fail);
      const retry = () => turn(period);
      const show = async (next: Period) => {
        period = next;
        const ownTurn = ++latestTurn;
        draw(note("Loading…"), view.ifSlow("Try again", retry));
        const children = await load(account, name, period, view).catch((error) => unavailable(error, retry));
        // An answer that comes after the player has turned again is dropped.
        if (ownTurn === latestTurn) draw(...children);
      };
      view.show("leaderboard");
      turn(period);
    });
}

function tabs(name: BoardName, shown: Period, turn: (period: Period) => void): HTMLElement {
  const tab = (period: Period) => {
    const made = button("", () => turn(period), BOARDS[name][period]);
    made.ariaPressed = String(period === shown);
    return identified(period, made);
  };
  return div("buttons", tab("current"), tab("previous"));
}

async function load(account: Account, name: BoardName, period: Period, { signal }: View): Promise<Child[]> {
  const { client } = account;
  const [top, way] = await Promise.all([
    client.board(name, { period, limit: TOP, signal }),
    period === "current" && wayIn(account, name),
  ]);
  const isBelowTop = top.me !== null && top.me.rank > TOP - NEIGHBOURS / 2 && top.total > TOP;
  const around = { period: top.period.id, around: "me", limit: NEIGHBOURS, signal } as const;
  const near = isBelowTop ? (await client.board(name, around)).items : [];
  const isHidden = top.same_seed && top.period.state !== "closed";
  const watch = (entry: BoardEntry) => open((view) => watchEntry(view, account, name, entry));
  return [
    element("h2", "standing", standingOf(top)),
    note(`${endOf(top)} ${prizesOf(top)}`),
    top.total > 0 &&
      isHidden &&
      note("🔒 Everyone gets the same tiles, so plays can be watched once the results are final."),
    top.total > 0 && rankList(top, near, !isHidden && watch),
    way,
  ];
}

function standingOf({ me, total, period }: BoardPage): string {
  const isOpen = period.state === "open";
  if (me) return `You ${period.state === "closed" ? "were" : "are"} #${figure(me.rank)} of ${figure(total)}`;
  if (total === 0) return isOpen ? "Nobody has played yet" : "Nobody played";
  return isOpen ? "You have no rank yet" : "You had no rank";
}

/** A player gets the first prize that fits, so each begins below the one before. */
function prizesOf({ prizes }: BoardPage): string {
  const parts = prizes.map(({ top, pay }, index) => {
    const first = (prizes[index - 1]?.top ?? 0) + 1;
    return `${goods(pay)} for #${first}${first === top ? "" : ` to #${top}`}`;
  });
  return parts.length > 0 ? `Prizes: ${parts.join("; ")}.` : "";
}

function endOf({ period: { state, ends_at } }: BoardPage): string {
  if (state !== "open")
    return state === "closed" ? "The results are final." : "Late plays are still being counted.";
  return typeof ends_at === "number" ? `Ends ${deadlineTime(ends_at)}.` : "";
}

async function wayIn(account: Account, name: BoardName): Promise<HTMLElement> {
  const [player, boards] = await Promise.all([account.player(), account.client.boards()]);
  const board = boards.find((listed) => listed.name === name);
  const challenge = board?.challenge ? board : undefined;
  const { cost, blocked } = termsOf("tiles", player, challenge);
  const start = () => open((view) => startPlain(view, account, "tiles", challenge && name));
  return element(
    "footer",
    "",
    facts({ Cost: cost, ...attemptsOf(challenge) }),
    identified(
      "enter",
      button("primary", !blocked && start, blocked ?? (challenge ? "Enter" : "Play Tiles")),
    ),
  );
}

function attemptsOf(challenge: Board | undefined): Record<string, string> {
  return challenge?.attempts
    ? { "Attempts left": `${challenge.attempts_left} of ${challenge.attempts}` }
    : {};
}

function unavailable(error: unknown, retry: () => void): Child[] {
  if (!(error instanceof UmpireError)) throw error;
  if (error.code === "not_found") return [note("There is no such board for this period.")];
  const cause = error.code === "unavailable" ? "" : ` ${explain(error).advice}`;
  const again = identified("retry", button("", retry, "Try again"));
  return [div("banner warning", `This board is unavailable at the moment.${cause}`, again)];
}
