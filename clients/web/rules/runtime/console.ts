const METHODS =
  "assert clear count countReset debug dir error group groupCollapsed groupEnd info log table time timeEnd timeLog trace warn";

/** Stands in for `console`, and prints nothing. QuickJS has none, and a page plays earlier inputs again after a refusal. */
export const console = Object.fromEntries(METHODS.split(" ").map((name) => [name, () => {}]));
