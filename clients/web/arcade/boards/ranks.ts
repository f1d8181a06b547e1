/** A board's rows: the top, and below it the players around this one. */

import type { BoardEntry, BoardPage } from "umpire-web";
import { button, div, element, identified, labelled } from "../dom.js";
import { counted, figure } from "../wording.js";

/** False while plays can't be watched. */
type Watch = ((entry: BoardEntry) => void) | false;

export function rankList({ items, me }: BoardPage, near: BoardEntry[], watch: Watch): HTMLElement {
  const lastRank = items.at(-1)?.rank ?? 0;
  // The two pages were read at different moments, so a row may be on both with different ranks.
  const below = near.filter(
    ({ rank, session }) => rank > lastRank && !items.some((top) => top.session === session),
  );
  const hasGap = (below[0]?.rank ?? 0) > lastRank + 1;
  const row = (entry: BoardEntry) => rowOf(entry, entry.session === me?.session, watch);
  return element("ol", "ranks", ...items.map(row), hasGap && element("li", "gap", "⋮"), ...below.map(row));
}

function rowOf(entry: BoardEntry, isOwn: boolean, watch: Watch): HTMLElement {
  const { rank, name, session } = entry;
  // `bdi` keeps a name that is written from right to left from reordering the words around it.
  const who = div("who", isOwn && "You: ", element("bdi", "", name));
  const action = button("", watch && (() => watch(entry)), watch ? "Watch" : "🔒");
  return element(
    "li",
    isOwn ? "own" : "",
    element("b", "rank", figure(rank)),
    div("words", who, element("small", "", resultOf(entry))),
    identified(`watch-${session}`, labelled(`Watch ${name}`, action)),
  );
}

function resultOf({ values }: BoardEntry): string {
  const { score = 0, moves = 0 } = values;
  return `${counted(score, "point")} · ${counted(moves, "move")}`;
}
