/** Checks a game's facts. JSON would hide what is wrong with them, as it writes NaN as null. */

/** The name of a verb, an argument or a fact. */
export const FIELD_NAME = /^[A-Za-z]\w{0,31}$/;
export const FIELD_NAME_RULE = "1 to 32 letters, digits and _, beginning with a letter";

const MOST_FACTS = 32;
const HIGHEST_SCORE = 0xffff_ffff;

export function outcomeText(outcome: unknown): string {
  if (typeof outcome !== "object" || outcome === null) {
    throw new TypeError(`outcome must return an object with a score, but returned ${describe(outcome)}`);
  }
  const facts: Record<string, unknown> = { ...outcome };
  const { score } = facts;
  if (typeof score !== "number" || !Number.isInteger(score) || score < 0 || score > HIGHEST_SCORE) {
    throw new TypeError(
      `the fact "score" must be a whole number from 0 to ${HIGHEST_SCORE}, but is ${describe(score)}`,
    );
  }
  checkFacts(facts);
  return JSON.stringify(facts);
}

export function checkFacts(facts: object): void {
  const entries = Object.entries(facts);
  if (entries.length > MOST_FACTS) {
    throw new TypeError(`the outcome has ${entries.length} facts, and the most is ${MOST_FACTS}`);
  }
  for (const [name, value] of entries) {
    if (!FIELD_NAME.test(name)) throw new TypeError(`the fact "${name}" needs a name of ${FIELD_NAME_RULE}`);
    if (typeof value !== "boolean" && !Number.isSafeInteger(value)) {
      throw new TypeError(
        `the fact "${name}" must be a whole number or a boolean, but is ${describe(value)}`,
      );
    }
  }
}

/** Names a wrong value in an error. */
export function describe(value: unknown): string {
  if (value === undefined) return "missing";
  if (typeof value === "string") return `the text ${JSON.stringify(value)}`;
  if (typeof value === "bigint") return `the BigInt ${value}`;
  if (typeof value === "function") return "a function";
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
