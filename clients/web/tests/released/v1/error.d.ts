/** The service's refusals, then the causes that arise in the client. */
export type ErrorCode = "unauthorized" | "forbidden" | "bad_ticket" | "malformed" | "too_large" | "locked" | "unsupported_rules" | "no_energy" | "cooldown" | "frozen" | "insufficient_funds" | "overflow" | "conflict" | "rate_limited" | "unavailable" | "not_found" | "method_not_allowed" | "timeout" | "unreachable" | "invalid_input" | "closed";
/** Something that the service or the engine would not do. The message names the cause. */
export declare class UmpireError extends Error {
    readonly code: ErrorCode;
    /** How long the service asked us to wait, or 0. */
    readonly retryAfterMs: number;
    readonly name = "UmpireError";
    constructor(code: ErrorCode, message: string, 
    /** How long the service asked us to wait, or 0. */
    retryAfterMs?: number);
    /** Whether the same request may well succeed if it is sent again. */
    get transient(): boolean;
}
export declare function isTransient(error: unknown): error is UmpireError;
