using System;
using System.Collections.Generic;

namespace Umpire.Conformance
{
    /// <summary>
    /// The conformance game. It uses every part of the rules, and is written the same in each language.
    /// </summary>
    internal sealed class Trial : Rules
    {
        private const int LastTick = 240;

        private static readonly int[] Steps = { 1, 2, 3 };

        private readonly List<int> rollTimes = new();
        private long score;
        private int day;
        private int last;
        private long mix;
        private int ticks;
        private string lastVerb = "";
        private bool isFragile;
        private int prize;

        public override bool Over => lastVerb == "bank" || ticks == LastTick;

        public override Manifest Define() => new(
            "trial",
            new Verb("roll", ("sides", 1, int.MaxValue)),
            new Verb("flip", ("permille", 0, 1000)),
            new Verb("add", ("amount", -5, 5), ("times", 1, 3)),
            new Verb("open", ("door", 1, 3)) { Dealt = true },
            new Verb("boost") { Online = true },
            new Verb("crash"),
            new Verb("bank"),
            new Verb("quit"))
        {
            TickMicroseconds = 16_666,
            Save = new Json { ["plays"] = 0 },
            Reads = new[] { "keys" },
        };

        public override string? Init(Start start)
        {
            Console.WriteLine("What rules print must not reach the service.");
            if (start.Setup["level"].Value is long level && level > (long)start.Save["plays"] + 1)
            {
                return "that level is locked";
            }
            if (start.Setup["booster"].Value is true)
            {
                start.Charge("booster");
            }
            score = start.Level + start.Asset("keys");
            day = start.Day;
            isFragile = start.Setup["fragile"].Value is true;
            return null;
        }

        public override string? Check(GameInput input) =>
            input.Verb == "add" && score + (input["amount"] * input["times"]) < 0 ? "that is below zero" : null;

        public override void Apply(GameInput input)
        {
            if (input.Verb == "roll")
            {
                last = Random.Below(input["sides"]);
                rollTimes.Add((int)input.At);
            }
            score += input.Verb switch
            {
                "flip" => Random.Chance(input["permille"] / 10.0) ? 10 : 0,
                "add" => input["amount"] * input["times"],
                "open" => (int)input.Reply["bonus"] + ((bool)input.Reply["won"] ? 100 : 0),
                "boost" => 50,
                "crash" when isFragile => Steps[Steps.Length],
                _ => 0,
            };
            lastVerb = input.Verb;
            Stir(last + input.At);
        }

        public override void Tick()
        {
            Stir(Random.Pick(Steps));
            ticks++;
        }

        public override Json Outcome() => new()
        {
            ["score"] = score,
            ["day"] = day,
            ["last"] = last,
            ["mix"] = mix,
            ["ticks"] = ticks,
            ["left"] = lastVerb == "quit",
        };

        public override (int WindowMs, IEnumerable<int> ErrorsMs)? Timing() =>
            rollTimes.Count == 0 ? null : (5000, rollTimes);

        public override string Describe(GameInput input) => $"{input.Verb} made it {score}";

        public override string Draw() => $"<svg>{score}</svg>";

        public override void InitDealer(Json setup) => prize = 1 + Random.Below(3);

        public override Json Deal(GameInput input) =>
            new() { ["won"] = input["door"] == prize, ["bonus"] = Random.Below(10) };

        public override Json Settle(Json save, Ending ending)
        {
            save["plays"] = (long)save["plays"] + (ending.Rewarded ? 1 : 0);
            long luck = (long)ending.Outcome["score"] + Random.Below(1000);
            return new Json { ["plays"] = save["plays"], ["luck"] = luck };
        }

        private void Stir(long drawn) => mix = ((mix * 31) + drawn) % 1_000_003;
    }
}
