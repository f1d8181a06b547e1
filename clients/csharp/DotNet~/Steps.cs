using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;

namespace Umpire
{
    /// <summary>
    /// Carries out the steps of the runner protocol. It decides nothing: the service judges the answer.
    /// </summary>
    internal sealed class Steps
    {
        private readonly Dictionary<string, (Func<Rules> Make, Manifest Manifest)> games = new();
        private readonly string build;
        private Play? current;
        private Json reply = Json.Null;
        private int inputs;
        private string? refusal;

        public Steps(IEnumerable<Func<Rules>> makers, string build)
        {
            this.build = build;
            foreach (Func<Rules> make in makers)
            {
                Manifest manifest = make().Define();
                games.Add(manifest.Name, (make, manifest));
            }
        }

        private Play Current => current ?? throw new InvalidOperationException("no instance was created");

        public Json Answer(string line)
        {
            var answer = new Json { ["texts"] = Json.List(Array.Empty<Json>()) };
            int finished = 0;
            inputs = 0;
            refusal = null;
            try
            {
                foreach (Json step in Json.Parse(line).Items)
                {
                    if (step.Value is string name)
                    {
                        answer["texts"].Items.Add(Text(name));
                    }
                    else if (!CarryOut(step.Fields.Single(), answer["texts"].Items))
                    {
                        break;
                    }
                    finished++;
                }
            }
            catch (Exception error)
            {
                answer["fault"] = Describe(error);
            }
            answer["steps"] = finished;
            answer["inputs"] = inputs;
            answer["ticks"] = current?.Ticks ?? 0;
            answer["over"] = current?.Over ?? false;
            if (refusal != null)
            {
                answer["refusal"] = refusal;
            }
            return answer;
        }

        /// <summary>This library is built without symbols, so the first place in the trace is the studio's.</summary>
        private static string Describe(Exception error)
        {
            Match place = Regex.Match(error.StackTrace ?? "", @"([^/\\\s]+\.cs):(?:line )?(\d+)");
            string where = place.Success ? $" ({place.Groups[1]}:{place.Groups[2]})" : "";
            return $"the rules threw {error.GetType().Name}: {error.Message}{where}";
        }

        private static uint[] ReadKey(Json words) => words.Items.Select(word => (uint)(long)word).ToArray();

        private static Json ParseText(Json text) => text.IsNull ? Json.Null : Json.Parse((string)text);

        private string Text(string name) => name switch
        {
            "announce" => Announce().ToString(),
            "manifest" => Current.Manifest.ToJson().ToString(),
            "started" => Current.Started().ToString(),
            "outcome" => Current.Rules.Outcome().ToString(),
            "state" => Current.Rules.State(),
            "timing" => Timing().ToString(),
            "describe" => Current.Describe(),
            "draw" => Current.Rules.Draw(),
            _ => throw new NotSupportedException($"this runner has no step \"{name}\""),
        };

        private Json Announce() =>
            new Json { ["games"] = Json.List(games.Keys.Select(game => (Json)game)), ["build"] = build };

        private Json Timing() => Current.Rules.Timing() is (int window, IEnumerable<int> errors)
            ? new Json { ["window_ms"] = window, ["errors_ms"] = Json.List(errors.Select(error => (Json)error)) }
            : Json.Null;

        /// <summary>Returns whether the step was carried out in full.</summary>
        private bool CarryOut(KeyValuePair<string, Json> step, IList<Json> texts)
        {
            Json value = step.Value;
            switch (step.Key)
            {
                case "create":
                    current = null;
                    reply = Json.Null;
                    (Func<Rules> make, Manifest manifest) = Find(value.Items[0]);
                    current = new Play(make(), manifest, ReadKey(value.Items[1]));
                    return true;
                case "init":
                    refusal = Current.Init(ParseText(value.Items[0]), ParseText(value.Items[1]));
                    return refusal == null;
                case "tick":
                    Current.TickUntil((long)value);
                    return true;
                case "play":
                    return PlayAll(value.Items);
                case "check":
                    int[] values = value.Items[2].Items.Select(number => (int)number).ToArray();
                    Verb verb = Current.Manifest.Verbs[(int)value.Items[1]];
                    return Accepts(new GameInput((long)value.Items[0], verb, values));
                case "reply":
                    reply = ParseText(value);
                    return true;
                case "call":
                    texts.Add(Call(value.Items).ToString());
                    return true;
                default:
                    throw new NotSupportedException($"this runner has no step \"{step.Key}\"");
            }
        }

        private bool PlayAll(IList<Json> numbers)
        {
            Play play = Current;
            for (int next = 0; next < numbers.Count; inputs++)
            {
                play.TickUntil((long)numbers[next++]);
                long at = (long)numbers[next++];
                Verb verb = play.Manifest.Verbs[(int)numbers[next++]];
                int[] values = new int[(int)numbers[next++]];
                for (int index = 0; index < values.Length; index++)
                {
                    values[index] = (int)numbers[next++];
                }
                var input = new GameInput(at, verb, values);
                Json dealt = reply;
                reply = Json.Null;
                if (!Accepts(input))
                {
                    return false;
                }
                play.Apply(input, dealt);
            }
            return true;
        }

        private bool Accepts(GameInput input)
        {
            refusal = Current.Over ? null : Current.Check(input);
            return !Current.Over && refusal == null;
        }

        private Json Call(IList<Json> call)
        {
            (Func<Rules> make, Manifest manifest) = Find(call[0]);
            Rules rules = make();
            rules.Seed(ReadKey(call[1]));
            Json request = ParseText(call[3]);
            if ((string)call[2] == "settle")
            {
                Json facts = rules.Settle(request["save"], new Ending(request));
                return new Json { ["save"] = request["save"], ["facts"] = facts };
            }
            rules.InitDealer(request["setup"]);
            // A reply may be part of the secret, which a later input can change, so it is copied at once.
            List<Json> replies = request["inputs"].Items
                .Select(input => Json.Parse(JsonWriter.Write(rules.Deal(GameInput.FromJson(input, manifest)))))
                .ToList();
            return Json.List(replies.Skip((int)request["from"]));
        }

        private (Func<Rules> Make, Manifest Manifest) Find(Json name) =>
            games.TryGetValue((string)name, out var game)
                ? game
                : throw new KeyNotFoundException($"this program has no game {name}");
    }
}
