import type { Code } from "./generated/schemas.js";

/** The service's refusals, then the causes that arise in the client. The client never compresses a body. */
export type ErrorCode =
  Exclude<Code, "unsupported_encoding"> | "unreachable" | "invalid_input" | "rules_fault" | "closed";

/** Something that the service or the engine would not do. The message names the cause. */
export class UmpireError extends Error {
  override readonly name = "UmpireError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** How long the service asked us to wait, or 0. */
    readonly retryAfterMs = 0,
    options?: { cause: unknown },
  ) {
    super(message, options);
  }

  /** Whether the same request may well succeed if it is sent again. */
  get transient(): boolean {
    return ["unreachable", "unavailable", "rate_limited", "timeout"].includes(this.code);
  }
}

export function isTransient(error: unknown): error is UmpireError {
  return error instanceof UmpireError && error.transient;
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is UmpireError {
  return error instanceof UmpireError && codes.includes(error.code);
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
