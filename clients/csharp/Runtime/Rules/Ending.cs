namespace Umpire
{
    /// <summary>What <see cref="Rules.Settle"/> is told of a play.</summary>
    public sealed class Ending
    {
        private readonly Json request;

        internal Ending(Json request) => this.request = request;

        public Json Outcome => request["outcome"];

        public Json Setup => request["setup"];

        /// <summary>
        /// The start's date. Plays can end in any order, so it may be earlier than one that was settled.
        /// </summary>
        public int Day => (int)request["day"];

        /// <summary>False for a play that pays nothing, such as practice. It should use up no reward.</summary>
        public bool Rewarded => (bool)request["rewarded"];
    }
}
