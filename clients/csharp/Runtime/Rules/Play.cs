using System;

namespace Umpire
{
    /// <summary>Drives one instance of the rules. The client and the runner both use it, so that they agree.</summary>
    internal sealed class Play
    {
        private const int LastTick = 360_000;

        private readonly SeededRandom random;
        private Start? start;
        private GameInput? lastInput;

        public Play(Rules rules, Manifest manifest, uint[] key)
        {
            Rules = rules;
            Manifest = manifest;
            random = rules.Seed(key);
            random.IsLocked = true;
        }

        public Rules Rules { get; }

        public Manifest Manifest { get; }

        public int Ticks { get; private set; }

        public bool Over { get; private set; }

        /// <summary>Returns the reason if the rules refuse the setup.</summary>
        public string? Init(Json setup, Json given)
        {
            start = new Start(Manifest, setup, given);
            random.IsLocked = false;
            string? refusal = Rules.Init(start);
            random.IsLocked = true;
            start.Close();
            Over = refusal == null && Rules.Over;
            return refusal;
        }

        public void TickUntil(long count)
        {
            while (!Over && Ticks < count)
            {
                random.IsLocked = false;
                Rules.Tick();
                random.IsLocked = true;
                Ticks++;
                Over = Rules.Over || Ticks == LastTick;
            }
        }

        public string? Check(GameInput input) => input.IsQuit ? null : Rules.Check(input);

        public void Apply(GameInput input, Json reply)
        {
            if (!input.IsQuit || Manifest.Find(Verb.Quit) != null)
            {
                input.Reply = reply;
                random.IsLocked = false;
                Rules.Apply(input);
                random.IsLocked = true;
                lastInput = input;
            }
            Over = input.IsQuit || Rules.Over;
        }

        public Json Started() => start?.ToJson() ?? throw new InvalidOperationException("the game has not started");

        public string Describe() => lastInput == null ? "" : Rules.Describe(lastInput);
    }
}
