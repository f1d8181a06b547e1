using System;
using System.Collections.Generic;

namespace Umpire
{
    /// <summary>
    /// A game's rules. Each play gets a new instance, on the device and again in the service, so keep the state in its
    /// fields. Any exception is a fault of the rules, and sends the play to review.
    /// </summary>
    public abstract class Rules
    {
        private SeededRandom? random;

        /// <summary>Whether the game has ended.</summary>
        public virtual bool Over => false;

        /// <summary>
        /// The only source of chance. In the dealer and in <see cref="Settle"/>, it has the hidden seed.
        /// </summary>
        protected SeededRandom Random =>
            random ?? throw new InvalidOperationException("there is no chance before Init");

        /// <summary>Names the game and its inputs.</summary>
        public abstract Manifest Define();

        /// <summary>Makes the first state. Returns the reason to refuse the setup, or null to accept it.</summary>
        public abstract string? Init(Start start);

        /// <summary>Returns the reason to refuse an input, or null to accept it. It must change nothing.</summary>
        public virtual string? Check(GameInput input) => null;

        /// <summary>Plays an input that <see cref="Check"/> has accepted.</summary>
        public abstract void Apply(GameInput input);

        /// <summary>Moves the game on by <see cref="Manifest.TickMicroseconds"/>.</summary>
        public virtual void Tick()
        {
        }

        /// <summary>The facts so far: <c>score</c>, and any other whole numbers and booleans.</summary>
        public abstract Json Outcome();

        /// <summary>
        /// Any text that changes when the state does. The more that it holds, the sooner a difference shows.
        /// </summary>
        public virtual string State() => Outcome().ToString();

        /// <summary>
        /// For a game of keeping time: the furthest off that a tap still counts, and how far off each was.
        /// </summary>
        public virtual (int WindowMs, IEnumerable<int> ErrorsMs)? Timing() => null;

        /// <summary>Words for staff and testers about the input that was just applied.</summary>
        public virtual string Describe(GameInput input) => "";

        /// <summary>An SVG of the state, for staff and testers.</summary>
        public virtual string Draw() => "";

        /// <summary>
        /// Makes the dealer's secret. The dealer runs only in the service, on an instance with no Init.
        /// </summary>
        public virtual void InitDealer(Json setup)
        {
        }

        /// <summary>The dealer's reply to a verb that is <see cref="Verb.Dealt"/>.</summary>
        public virtual Json Deal(GameInput input) =>
            throw new NotSupportedException($"\"{input.Verb}\" is dealt, but the rules don't override Deal");

        /// <summary>
        /// Changes the save in place after a play, and returns more facts. It runs only in the service, on an instance
        /// with no Init, and only if the manifest has a <see cref="Manifest.Save"/>.
        /// </summary>
        public virtual Json Settle(Json save, Ending ending) => new Json();

        internal void CheckUnplayed()
        {
            if (random != null)
            {
                throw new InvalidOperationException("these rules have been played. Each play needs a new instance");
            }
        }

        internal SeededRandom Seed(uint[] key)
        {
            CheckUnplayed();
            random = new SeededRandom(key);
            return random;
        }
    }
}
