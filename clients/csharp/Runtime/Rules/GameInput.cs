using System.Collections.Generic;
using System.Linq;

namespace Umpire
{
    /// <summary>One thing that the player did.</summary>
    public sealed class GameInput
    {
        private readonly int[] values;

        internal GameInput(long at, Verb kind, int[] values)
        {
            At = at;
            Kind = kind;
            this.values = values;
        }

        /// <summary>The game time, in milliseconds.</summary>
        public long At { get; }

        public string Verb => Kind.Name;

        /// <summary>The dealer's reply, once a dealt verb is applied.</summary>
        public Json Reply { get; internal set; } = Json.Null;

        internal Verb Kind { get; }

        internal bool IsQuit => Verb == Umpire.Verb.Quit;

        /// <summary>The value of an argument, which is within its range.</summary>
        public int this[string argument]
        {
            get
            {
                for (int index = 0; index < values.Length; index++)
                {
                    if (Kind.Arguments[index].Name == argument)
                    {
                        return values[index];
                    }
                }
                throw new KeyNotFoundException($"\"{Verb}\" has no argument \"{argument}\"");
            }
        }

        internal static GameInput FromJson(Json json, Manifest manifest)
        {
            string name = (string)json["do"];
            Verb kind = manifest.Find(name) ?? new Verb(name);
            int[] values = kind.Arguments.Select(argument => (int)json[argument.Name]).ToArray();
            return new GameInput((long)json["at"], kind, values);
        }

        internal Json ToJson()
        {
            var json = new Json { ["at"] = At, ["do"] = Verb };
            for (int index = 0; index < values.Length; index++)
            {
                json[Kind.Arguments[index].Name] = values[index];
            }
            return json;
        }
    }
}
