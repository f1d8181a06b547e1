/** Numbers, names and times, as a player reads them. */

export function figure(value: number): string {
  return value.toLocaleString("en");
}

export function dollars(cents: number): string {
  return (cents / 100).toLocaleString("en", { style: "currency", currency: "USD" });
}

export function stars(count: number): string {
  return "★".repeat(count) + "☆".repeat(3 - count);
}

/** `1 shot`, or `2 shots`. */
export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** `1 ticket and 2 gems`, for a cost or a payment. It is empty if there is nothing. */
export function goods(amounts: Record<string, number> = {}): string {
  const words = Object.entries(amounts).map(([name, amount]) => {
    if (name === "cash_cents") return dollars(amount);
    if (name === "xp") return `${figure(amount)} XP`;
    return name === "energy" ? `${figure(amount)} energy` : counted(amount, name.replace(/s$/, ""));
  });
  return new Intl.ListFormat("en-GB").format(words);
}

/** `snack-time` as `Snack Time`. */
export function title(name: string): string {
  return name.replace(/[-_]/g, " ").replace(/\b\w/g, (letter) => letter.toUpperCase());
}

/** When a wait ends, to the second. It rounds up, so that the wait is over by the time shown. */
export function readyTime(instant: number): string {
  const seconds = Math.ceil(instant / 1_000);
  return timeOfDay(1_000 * seconds, seconds % 60 === 0 ? {} : { second: "2-digit" });
}

/** When something runs out, to the minute. It rounds down, so that the time shown is still in time. */
export function deadlineTime(instant: number): string {
  return timeOfDay(instant, {});
}

function timeOfDay(instant: number, parts: Intl.DateTimeFormatOptions): string {
  const date = new Date(instant);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ weekday: "short" } as const);
  const text = date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit", ...parts });
  // A time is hard to read when it is split over two lines.
  return text.replaceAll(" ", "\u00a0");
}
