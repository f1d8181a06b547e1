#nullable enable
using System.Collections.Generic;
using System.Linq;
using Umpire;

namespace Example
{
    /// <summary>
    /// Tap a group of gems of one colour to clear it. New gems fall in from above, and big groups score most.
    /// </summary>
    public sealed class Gems : Rules
    {
        public const int Size = 8;
        public const int Taps = 30;

        private static readonly string[] Colours = { "crimson", "gold", "seagreen", "royalblue" };

        private readonly int[] cells = new int[Size * Size];
        private int taps;
        private int score;
        private int lastGroup;

        /// <summary>Each gem's colour, row by row from the top.</summary>
        public IReadOnlyList<int> Cells => cells;

        public override bool Over => taps == Taps;

        public override Manifest Define() => new Manifest("gems", new Verb("tap", ("cell", 0, cells.Length - 1)));

        public override string? Init(Start start)
        {
            for (int cell = 0; cell < cells.Length; cell++)
            {
                cells[cell] = Random.Below(Colours.Length);
            }
            return null;
        }

        public override string? Check(GameInput input) => GroupAt(input["cell"]).Count < 2 ? "that gem is alone" : null;

        public override void Apply(GameInput input)
        {
            List<int> group = GroupAt(input["cell"]);
            // From the top down, so that no gem of the group moves before its turn.
            group.Sort();
            foreach (int cleared in group)
            {
                int cell = cleared;
                for (; cell >= Size; cell -= Size)
                {
                    cells[cell] = cells[cell - Size];
                }
                cells[cell] = Random.Below(Colours.Length);
            }
            lastGroup = group.Count;
            score += lastGroup * (lastGroup - 1);
            taps++;
        }

        public override Json Outcome() => new Json { ["score"] = score, ["completed"] = Over };

        public override string State() => $"{string.Concat(cells)} {taps} {score}";

        public override string Describe(GameInput input) => $"cleared {lastGroup} gems at cell {input["cell"]}";

        public override string Draw()
        {
            IEnumerable<string> gems = cells.Select((colour, cell) =>
                $"<circle cx='{cell % Size}.5' cy='{cell / Size}.5' r='0.45' fill='{Colours[colour]}'/>");
            return $"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {Size} {Size}'>{string.Concat(gems)}</svg>";
        }

        private List<int> GroupAt(int first)
        {
            var group = new List<int> { first };
            for (int next = 0; next < group.Count; next++)
            {
                int cell = group[next];
                Join(cell - Size, cell >= Size);
                Join(cell + Size, cell < cells.Length - Size);
                Join(cell - 1, cell % Size > 0);
                Join(cell + 1, cell % Size < Size - 1);
            }
            return group;

            void Join(int neighbour, bool exists)
            {
                if (exists && cells[neighbour] == cells[first] && !group.Contains(neighbour))
                {
                    group.Add(neighbour);
                }
            }
        }
    }
}
