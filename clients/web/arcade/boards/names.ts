/** What the arcade calls its boards and their periods. */

export const BOARDS = {
  daily: { icon: "📅", name: "Daily challenge", current: "Today", previous: "Yesterday" },
  weekly: { icon: "🏆", name: "Weekly board", current: "This week", previous: "Last week" },
};

export type BoardName = keyof typeof BOARDS;

/** The service may have boards that the arcade has no screens for. */
export function isArcadeBoard(name: string | null | undefined): name is BoardName {
  return Object.hasOwn(BOARDS, name ?? "");
}
