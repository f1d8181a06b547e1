using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Umpire
{
    /// <summary>
    /// One player's line to the service. Answers are the JSON of Umpire's HTTP API, and a request that fails throws
    /// <see cref="UmpireException"/>. Use it from one thread at a time.
    /// </summary>
    public sealed class Client : IDisposable
    {
        private readonly Connection connection;
        private readonly Store store;
        private readonly Outbox outbox;
        private readonly IClock clock;

        /// <summary>Makes a client, which at once sends whatever an earlier run left in the outbox.</summary>
        /// <param name="url">Where the service is.</param>
        /// <param name="player">The account that the token names.</param>
        /// <param name="fetchToken">Is asked at first, and again whenever the service refuses the token.</param>
        /// <param name="platform">The device's network, clock and storage.</param>
        public Client(string url, string player, Func<Task<string>> fetchToken, Platform platform)
        {
            connection = new Connection(url, fetchToken, platform);
            store = new Store(player, platform);
            outbox = new Outbox(connection, store, platform);
            clock = platform.Clock;
            Recovered = outbox.Flush();
        }

        /// <summary>The receipts of the replays that an earlier run left in the outbox.</summary>
        public Task<IReadOnlyList<Json>> Recovered { get; }

        /// <summary>Your game's build, which the ledger records with each session.</summary>
        public string? Build { get; set; }

        /// <summary>
        /// Pays for a session, and deals it. One that fails may have been charged, and is then unfinished.
        /// </summary>
        /// <param name="rules">A new instance, which the game changes as it is played.</param>
        /// <param name="setup">What the player has chosen.</param>
        /// <param name="version">The number that these rules were published as. By default it is the newest.</param>
        /// <param name="board">The board whose challenge to play.</param>
        public async Task<Game> Start(Rules rules, Json? setup = null, int version = 0, string? board = null)
        {
            rules.CheckUnplayed();
            var request = new Json
            {
                ["request_id"] = Guid.NewGuid().ToString(),
                ["game"] = rules.Define().Name,
                ["setup"] = setup?.IsNull == false ? setup : new Json(),
                ["rules"] = version,
                ["board"] = board,
                ["client"] = Build,
            };
            return new Game(rules, await connection.Send("/v1/sessions", request), connection, store, clock);
        }

        /// <summary>
        /// Brings an unfinished session back on a new instance of its rules, as it was after its last input.
        /// </summary>
        /// <remarks>Give the <c>version</c> as for a start, so that a session of other rules is refused.</remarks>
        public async Task<Game> Resume(Rules rules, string session, int version = 0)
        {
            Json standing = await connection.Send(Connection.SessionPath(session));
            string status = store.Outbox.Contains(session) ? "in the outbox" : (string)standing["status"];
            if (status != "open")
            {
                throw new UmpireException("conflict", $"session {session} is {status}, so it can't be resumed");
            }
            if (version != 0 && version != (int)standing["rules"])
            {
                throw new UmpireException("unsupported_rules", $"session {session} has version {standing["rules"]}");
            }
            var game = new Game(rules, standing, connection, store, clock);
            await game.Restore();
            return game;
        }

        /// <summary>Ends a game, stores its replay, and sends it until there is a receipt.</summary>
        public async Task<Json> Submit(Game game) => await outbox.Add(game.Session, game.Finish());

        /// <summary>
        /// The sessions that can be resumed, each with its <c>session</c>, <c>game</c> and <c>rules</c>.
        /// </summary>
        /// <remarks>It also deletes the stored logs of sessions that have expired, or were settled elsewhere.</remarks>
        public async Task<IReadOnlyList<Json>> Unfinished()
        {
            // Listed first, so that a game which starts meanwhile keeps its log.
            List<string> logged = store.Logs.ToList();
            List<string> open = (await Player())["open_sessions"].Items.Select(id => (string)id).ToList();
            foreach (string ended in logged.Except(open))
            {
                store.RemoveLog(ended);
            }
            IEnumerable<string> paths = open.Except(store.Outbox).Select(Connection.SessionPath);
            return await Task.WhenAll(paths.Select(path => connection.Send(path)));
        }

        /// <summary>The wallet, and each game's save, cost and prices.</summary>
        public Task<Json> Player() => connection.Send("/v1/me");

        /// <summary>The boards, as <c>items</c>, with their periods, prizes and attempts left.</summary>
        public Task<Json> Boards() => connection.Send("/v1/boards");

        /// <summary>
        /// A page of a board. The query may have period, split, around, limit, cursor and a list of players.
        /// </summary>
        public Task<Json> Board(string name, Json? query = null)
        {
            IEnumerable<string> pairs = (query ?? Json.Null).Fields.SelectMany(
                field => QueryValues(field.Value).Select(value => $"{field.Key}={Uri.EscapeDataString(value)}"));
            return connection.Send($"/v1/boards/{Uri.EscapeDataString(name)}?{string.Join("&", pairs)}");
        }

        /// <summary>Stops the retries. What is in the outbox stays there for the next client.</summary>
        public void Dispose() => connection.IsClosed = true;

        private static IEnumerable<string> QueryValues(Json value) => value.Value switch
        {
            null => Array.Empty<string>(),
            string text => new[] { text },
            // The service splits a lone value at its commas, and skips empty ones.
            IList<Json> items => items.SelectMany(QueryValues).Append("").Append(""),
            _ => new[] { value.ToString() },
        };
    }
}
