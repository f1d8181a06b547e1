using System.Collections.Generic;

namespace Umpire
{
    /// <summary>A kind of input, with the least and the most of each of its arguments.</summary>
    public sealed class Verb
    {
        /// <summary>
        /// Every game takes this verb. The rules are given it only if they list it, and can't refuse it.
        /// </summary>
        public const string Quit = "quit";

        public Verb(string name, params (string Name, int Least, int Most)[] arguments)
        {
            Name = name;
            Arguments = arguments;
        }

        public string Name { get; }

        public IReadOnlyList<(string Name, int Least, int Most)> Arguments { get; }

        /// <summary>The service stores the input, and takes its price, before it is applied.</summary>
        public bool Online { get; set; }

        /// <summary>The input is online, and <see cref="Rules.Deal"/> replies to it.</summary>
        public bool Dealt { get; set; }

        internal bool IsCommitted => Online || Dealt;

        internal Json Ranges()
        {
            var ranges = new Json();
            foreach ((string name, int least, int most) in Arguments)
            {
                ranges[name] = Json.List(new Json[] { least, most });
            }
            return ranges;
        }

        /// <summary>The reason why these are not this verb's values, or null.</summary>
        internal string? MistakeIn(int[] values)
        {
            if (values.Length != Arguments.Count)
            {
                return $"\"{Name}\" takes {Arguments.Count} values, not {values.Length}";
            }
            for (int index = 0; index < values.Length; index++)
            {
                (string name, int least, int most) = Arguments[index];
                if (values[index] < least || values[index] > most)
                {
                    return $"{name} is {values[index]}, not a whole number from {least} to {most}";
                }
            }
            return null;
        }
    }
}
