using System;

namespace Umpire
{
    /// <summary>A request that failed.</summary>
    public sealed class UmpireException : Exception
    {
        public UmpireException(string code, string message, Exception? cause = null)
            : base(message, cause) => Code = code;

        /// <summary>
        /// The service's code, such as <c>insufficient_funds</c>, or else <c>unreachable</c> or <c>closed</c>.
        /// </summary>
        public string Code { get; }

        /// <summary>Whether the same request may succeed later. A refused token is renewed before then.</summary>
        internal bool MayPass =>
            Code is "unreachable" or "unavailable" or "rate_limited" or "timeout" or "unauthorized";

        internal double RetryAfterSeconds { get; set; }
    }
}
