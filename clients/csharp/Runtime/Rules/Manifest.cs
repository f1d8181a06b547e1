using System;
using System.Collections.Generic;
using System.Linq;

namespace Umpire
{
    /// <summary>What the service must know of a game.</summary>
    public sealed class Manifest
    {
        public Manifest(string name, params Verb[] verbs)
        {
            Name = name;
            Verbs = verbs;
        }

        public string Name { get; }

        public IReadOnlyList<Verb> Verbs { get; }

        /// <summary>
        /// The time between ticks, from 1,000 to 60,000,000, or 0 for a game that waits for its inputs.
        /// </summary>
        public int TickMicroseconds { get; set; }

        /// <summary>
        /// A new player's save. With one, even an empty one, <see cref="Rules.Settle"/> runs after each play.
        /// </summary>
        public Json? Save { get; set; }

        /// <summary>The assets that <see cref="Rules.Init"/> may see.</summary>
        public IReadOnlyList<string> Reads { get; set; } = Array.Empty<string>();

        internal Verb? Find(string verb) => Verbs.FirstOrDefault(listed => listed.Name == verb);

        internal Json ToJson()
        {
            var inputs = new Json();
            foreach (Verb verb in Verbs)
            {
                inputs[verb.Name] = verb.Ranges();
            }
            var json = new Json { ["interface"] = 1, ["name"] = Name, ["inputs"] = inputs };
            if (TickMicroseconds != 0)
            {
                json["tick_us"] = TickMicroseconds;
                json["plays_on"] = true;
            }
            if (Save != null)
            {
                json["interface"] = 2;
                json["save"] = Save;
                json["settles"] = true;
            }
            AddNames(json, "reads", Reads);
            AddNames(json, "online", Verbs.Where(verb => verb.IsCommitted).Select(verb => verb.Name));
            AddNames(json, "dealer", Verbs.Where(verb => verb.Dealt).Select(verb => verb.Name));
            return json;
        }

        private static void AddNames(Json json, string key, IEnumerable<string> names)
        {
            Json list = Json.List(names.Select(name => (Json)name));
            if (list.Items.Count > 0)
            {
                json["interface"] = 2;
                json[key] = list;
            }
        }
    }
}
