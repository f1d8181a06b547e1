/** Keeps a game from catching the engine's limits. Each engine has its own, so they would play on differently. */

export function rethrowLimit(caught: unknown): void {
  // With no memory left for an error, QuickJS throws null.
  const isLimit =
    caught === null ||
    (caught instanceof Error && caught.name === "InternalError") ||
    (caught instanceof RangeError && caught.message.startsWith("Maximum call stack size"));
  if (isLimit) throw caught;
}
