/** What each game pays, in words. Every amount comes from a config. */

import type { Config } from "umpire-web";
import type { ArcadeName } from "./games.js";
import { counted, figure, goods } from "./wording.js";

type Rule = NonNullable<Config["games"][string]["rewards"]>[number];

/** The facts that say only whether something happened. */
const FEATS: Record<string, string> = { completed: "a win", first_clear: "a level's first win" };

export function payHelp(name: ArcadeName, config: Config): string[] {
  const rules = config.games[name]?.rewards ?? [];
  const caps = paidNames(name, config).flatMap((asset) => {
    const cap = config.assets[asset]?.daily_cap;
    return typeof cap === "number" ? [`Games pay at most ${goods({ [asset]: cap })} a day.`] : [];
  });
  return [...builtInPay(name, config), ...rules.map(describeRule), ...caps];
}

/** Whatever a game's reward rules can pay. */
export function paidNames(name: ArcadeName, config: Config): string[] {
  const payments = (config.games[name]?.rewards ?? []).flatMap((rule) => [rule, ...(rule.one_of ?? [])]);
  return [...new Set(payments.flatMap(({ pay = {} }) => Object.keys(pay)))];
}

function builtInPay(name: ArcadeName, { rhythm, bubble, wind }: Config): string[] {
  if (name === "rhythm") {
    const { rainbow, gold, silver, bronze } = rhythm;
    return [
      `Rainbow pays ${rainbow?.coins} coins, Gold ${gold?.coins}, Silver ${silver?.coins} and Bronze ${bronze?.coins}.`,
    ];
  }
  if (name === "bubble") {
    const [one, two, three] = bubble.coins;
    const [least, , most] = bubble.first_clear;
    return [
      `A win pays ${one}, ${two} or ${three} coins, by its stars. A level's first win pays ${least} to ${most} more.`,
    ];
  }
  if (name !== "wind") return [];
  const wait = counted(wind.buff_seconds + wind.cooldown_seconds, "second");
  return [
    `Finishing also boosts your income by ${wind.buff_base_percent - 100}%, and ${wind.buff_percent_per_tension}% more ` +
      `for each point, for up to ${counted(wind.buff_seconds, "second")}.`,
    `The boost ends ${wait} after this start at the latest. You can then start again.`,
  ];
}

function describeRule({ when = {}, per = {}, pay, one_of = [], chance_percent = 100, once }: Rule): string {
  const steps = Object.entries(per).map(([fact, step]) =>
    step === 1 ? `each ${unitOf(fact)}` : `every ${counted(step, unitOf(fact))}`,
  );
  const conditions = Object.entries(when).map(([fact, condition]) => describeCondition(fact, condition));
  const cause = [...steps, ...conditions].join(", with ") || "any play";
  const prize = one_of.map((drawn) => goods(drawn.pay) || "nothing").join(" or ") || goods(pay);
  const chance = chance_percent < 100 ? `a ${chance_percent}% chance of ` : "";
  return `For ${cause}: ${chance}${prize}${once ? ", once only" : ""}.`;
}

/** The schema leaves a condition open: it is a least value, or a range. */
function describeCondition(fact: string, condition: unknown): string {
  const range = typeof condition === "object" ? condition : { min: Number(condition) };
  const { min, max } = range as { min?: number; max?: number };
  const feat = FEATS[fact];
  if (feat && min === 1) return feat;
  const bounds = [
    min !== undefined && `at least ${figure(min)}`,
    max !== undefined && `at most ${figure(max)}`,
  ];
  return `${fact.replaceAll("_", " ")} of ${bounds.filter(Boolean).join(" and ")}`;
}

function unitOf(fact: string): string {
  return fact === "score" ? "point" : fact.replaceAll("_", " ").replace(/s$/, "");
}
