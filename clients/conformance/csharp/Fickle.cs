using System;

namespace Umpire.Conformance
{
    /// <summary>Rules that are wrong on purpose.</summary>
    internal sealed class Fickle : Rules
    {
        private int score;

        public override Manifest Define() => new("fickle", new Verb("roll"));

        public override string? Init(Start start) => null;

        public override void Apply(GameInput input) => score = Guid.NewGuid().GetHashCode() & 0xffffff;

        public override Json Outcome() => new() { ["score"] = score };

        public override string Draw() => $"<svg>{Random.Below(2)}</svg>";
    }
}
