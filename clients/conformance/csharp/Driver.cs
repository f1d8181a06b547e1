using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Umpire.Conformance
{
    /// <summary>Carries out the commands of harness/commands.ts with the C# client.</summary>
    internal sealed class Driver : IDisposable
    {
        private readonly IReadOnlyDictionary<string, Func<Rules>> games;
        private Client? client;
        private Rules? rules;
        private Game? game;

        public Driver(IReadOnlyDictionary<string, Func<Rules>> games) => this.games = games;

        private Client Client => client ?? throw new InvalidOperationException("no client is open");

        private Game Game => game ?? throw new InvalidOperationException("no game is open");

        public async Task<Json> Answer(Json command)
        {
            try
            {
                return await CarryOut(command);
            }
            catch (UmpireException error)
            {
                return new Json { ["error"] = error.Code, ["detail"] = error.Message };
            }
            catch (IndexOutOfRangeException error)
            {
                return new Json { ["error"] = "rules_fault", ["detail"] = error.Message };
            }
        }

        public void Dispose() => client?.Dispose();

        private static int[] Values(Json command) =>
            command["values"].Fields.Select(field => (int)field.Value).ToArray();

        private async Task<Json> CarryOut(Json command) => (string)command["do"] switch
        {
            "open" => await Open(command),
            "start" or "resume" => await Begin(command),
            "input" => Standing(Game.Input((string)command["verb"], Values(command))),
            "ask" => Standing(await Game.Ask((string)command["verb"], Values(command))),
            "advance" => Advance((int)command["ms"]),
            "submit" => await Client.Submit(Game),
            "unfinished" => new Json { ["items"] = Json.List(await Client.Unfinished()) },
            "player" => await Client.Player(),
            "boards" => await Client.Boards(),
            "board" => await Client.Board((string)command["name"], command["query"]),
            _ => throw new NotSupportedException($"there is no command {command}"),
        };

        private async Task<Json> Open(Json command)
        {
            var tokens = new Queue<string>(command["tokens"].Items.Select(token => (string)token));
            var platform = new DotNetPlatform((string)command["folder"]);
            client = new Client((string)command["url"], (string)command["player"], NextToken, platform);
            return new Json { ["items"] = Json.List(await client.Recovered) };

            Task<string> NextToken() => Task.FromResult(tokens.Dequeue());
        }

        private async Task<Json> Begin(Json command)
        {
            rules = games[(string)command["game"]]();
            int version = command["version"].IsNull ? 0 : (int)command["version"];
            game = command["session"].Value is string session
                ? await Client.Resume(rules, session, version)
                : await Client.Start(rules, command["setup"], version, command["board"].Value as string);
            return Standing(null);
        }

        private Json Advance(int ms)
        {
            Game.Advance(ms / 1000.0);
            return Standing(null);
        }

        private Json Standing(string? refusal) => new()
        {
            ["session"] = Game.Session,
            ["refusal"] = refusal ?? "",
            ["over"] = Game.Over,
            ["outcome"] = rules?.Outcome() ?? Json.Null,
        };
    }
}
