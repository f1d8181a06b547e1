using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Umpire
{
    /// <summary>
    /// A session in play. It gives inputs to the rules, and logs them. If the rules throw, the call does too and the
    /// game is over. Submit it all the same, so that staff see the fault.
    /// </summary>
    public sealed class Game
    {
        /// <summary>A log with this much JSON is still within all of the service's limits.</summary>
        private const int MaxLogCharacters = 850_000;

        private readonly Connection connection;
        private readonly Store store;
        private readonly IClock clock;
        private readonly Play play;
        private readonly List<Json> log = new List<Json>();
        private int logCharacters;
        private double seconds;
        private double clockAtZero;
        private bool hasFault;
        private bool isFinished;

        internal Game(Rules rules, Json started, Connection connection, Store store, IClock clock)
        {
            this.connection = connection;
            this.store = store;
            this.clock = clock;
            Started = started;
            Manifest manifest = rules.Define();
            if ((string)started["game"] != manifest.Name)
            {
                throw new UmpireException("unsupported_rules", $"session {Session} is of the game {started["game"]}");
            }
            play = new Play(rules, manifest, ReadKey((string)started["key"]));
            // The rules may change what they are given.
            Json given = Json.Parse(started.ToString());
            if (play.Init(given["setup"], given) is string refusal)
            {
                throw new UmpireException("unsupported_rules", $"only the service's rules take this start: {refusal}");
            }
            clockAtZero = clock.Now;
        }

        /// <summary>
        /// The service's answer to the start, with its <c>setup</c>, <c>cost</c> and <c>expires_at</c>.
        /// </summary>
        public Json Started { get; }

        public string Session => (string)Started["session"];

        /// <summary>
        /// Whether it takes no more inputs, because it has ended, its rules have failed or its log is full.
        /// </summary>
        public bool Over => play.Over || hasFault || isFinished || logCharacters >= MaxLogCharacters;

        /// <summary>
        /// Whether an online input is on its way. Until it is answered, no tick is played and no input taken.
        /// </summary>
        public bool Waiting { get; private set; }

        private bool HasTicks => play.Manifest.TickMicroseconds != 0;

        private long Now => (long)Math.Round(1000 * (HasTicks ? seconds : clock.Now - clockAtZero));

        /// <summary>Lets time pass in a game with ticks. Call it every frame, unless the game is paused.</summary>
        public void Advance(double deltaSeconds)
        {
            if (!Over && !Waiting && deltaSeconds > 0)
            {
                seconds += deltaSeconds;
                Guard(() => TickUntil(Now));
            }
        }

        /// <summary>
        /// Plays and logs an input. Returns null, or the reason why it was refused and changed nothing.
        /// </summary>
        public string? Input(string verb, params int[] values)
        {
            if (play.Manifest.Find(verb)?.IsCommitted == true)
            {
                return $"\"{verb}\" is an online input: await Ask";
            }
            string? refusal = Prepare(verb, values, out GameInput input);
            if (refusal == null)
            {
                store.AppendToLog(Session, Record(input));
                Guard(() => play.Apply(input, Json.Null));
            }
            return refusal;
        }

        /// <summary>
        /// Plays an online input, once the service has stored it, charged for it and replied. It waits for the network
        /// without limit. If the service refuses, as with <c>insufficient_funds</c>, it throws and the game is as it
        /// was.
        /// </summary>
        public async Task<string?> Ask(string verb, params int[] values)
        {
            if (play.Manifest.Find(verb)?.IsCommitted != true)
            {
                return Input(verb, values);
            }
            string? refusal = Prepare(verb, values, out GameInput input);
            if (refusal == null)
            {
                await Commit(input);
            }
            return refusal;
        }

        /// <summary>Plays the stored log again, or the service's if another device has gone further.</summary>
        internal async Task Restore()
        {
            IList<Json> committed = Started["inputs"].Items;
            IList<Json> saved = store.ReadLog(Session);
            var replies = new Queue<Json>(Started["replies"].Items);
            foreach (Json logged in Outbox.Extends(saved, committed) ? saved : committed)
            {
                GameInput input = GameInput.FromJson(logged, play.Manifest);
                seconds = input.At / 1000.0;
                Quietly(() => TickUntil(input.At));
                if (input.Kind.IsCommitted && log.Count >= committed.Count)
                {
                    await CommitAgain(input);
                    break;
                }
                Record(input);
                Json reply = input.Kind.IsCommitted ? replies.Dequeue() : Json.Null;
                Quietly(() => play.Apply(input, reply));
            }
            clockAtZero = clock.Now - seconds;
            store.WriteLog(Session, log);
        }

        /// <summary>Ends the game, and gives its submission.</summary>
        internal Json Finish()
        {
            if (Waiting)
            {
                throw new InvalidOperationException("an online input has no answer yet: await Ask before Submit");
            }
            // Without a quit, the service would play the ticks on to the end.
            if (HasTicks && !play.Over && log.LastOrDefault()?["do"].Value is not Verb.Quit)
            {
                var quit = new GameInput(Now, new Verb(Verb.Quit), Array.Empty<int>());
                Record(quit);
                Quietly(() => play.Apply(quit, Json.Null));
            }
            var replay = new Json { ["ticket"] = Started["ticket"] };
            // After a fault there is no claim. If only this device has the fault, one would get a sound play rejected.
            Quietly(() => replay["claim"] = new Json { ["score"] = play.Rules.Outcome()["score"] });
            isFinished = true;
            replay["inputs"] = Json.List(log);
            replay["online"] = play.Manifest.Verbs.Any(verb => verb.IsCommitted);
            return replay;
        }

        private static uint[] ReadKey(string hex)
        {
            var words = new uint[8];
            for (int index = 0; index < 32; index++)
            {
                words[index / 4] |= Convert.ToUInt32(hex.Substring(2 * index, 2), 16) << (8 * (index % 4));
            }
            return words;
        }

        private string? Prepare(string verb, int[] values, out GameInput input)
        {
            Verb? listed = play.Manifest.Find(verb);
            GameInput made = input = new GameInput(Now, listed ?? new Verb(verb), values);
            if (Over || Waiting)
            {
                return Over ? "the game is over" : "an online input has no answer yet";
            }
            if (listed == null && !made.IsQuit)
            {
                return $"{play.Manifest.Name} has no input \"{verb}\"";
            }
            string? refusal = made.Kind.MistakeIn(values);
            Guard(() => refusal ??= play.Check(made));
            return refusal;
        }

        private async Task Commit(GameInput input)
        {
            Json inputs = Json.List(log.Append(input.ToJson()));
            // After a crash, the service may have this input, so the device must know to ask again.
            store.WriteLog(Session, inputs.Items);
            Waiting = true;
            Json answer;
            try
            {
                string path = Connection.SessionPath(Session) + "/moves";
                answer = await connection.Send(path, new Json { ["inputs"] = inputs }, Connection.Forever);
            }
            catch (UmpireException error) when (error.Code != "closed")
            {
                store.WriteLog(Session, log);
                Waiting = false;
                throw;
            }
            Waiting = false;
            Record(input);
            Guard(() => play.Apply(input, answer["reply"]));
        }

        private async Task CommitAgain(GameInput input)
        {
            try
            {
                await Commit(input);
            }
            catch (UmpireException error) when (error.Code is not ("closed" or "conflict"))
            {
                // The service refuses the input, so the game goes on from before it.
            }
            catch (Exception) when (hasFault)
            {
                // The game comes back over, to be submitted.
            }
        }

        private string Record(GameInput input)
        {
            Json logged = input.ToJson();
            string text = logged.ToString();
            log.Add(logged);
            logCharacters += text.Length + 1;
            return text;
        }

        private void TickUntil(long at) => play.TickUntil(HasTicks ? at * 1000 / play.Manifest.TickMicroseconds : 0);

        /// <summary>
        /// A game must be restored and submitted in spite of a fault. The service meets it too, and names it.
        /// </summary>
        private void Quietly(Action callRules)
        {
            try
            {
                if (!hasFault)
                {
                    callRules();
                }
            }
            catch (Exception)
            {
                hasFault = true;
            }
        }

        private void Guard(Action callRules)
        {
            try
            {
                callRules();
            }
            catch (Exception)
            {
                hasFault = true;
                throw;
            }
        }
    }
}
