using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Umpire
{
    /// <summary>
    /// Finished replays, kept until each has its receipt. The service pays once, however often one is sent.
    /// </summary>
    internal sealed class Outbox
    {
        private readonly Connection connection;
        private readonly Store store;
        private readonly Platform platform;

        public Outbox(Connection connection, Store store, Platform platform)
        {
            this.connection = connection;
            this.store = store;
            this.platform = platform;
        }

        /// <summary>Whether a log begins with the inputs that the service has committed.</summary>
        public static bool Extends(IList<Json> log, IList<Json> committed) =>
            log.Count >= committed.Count && committed.Zip(log, IsSameInput).All(same => same);

        public Task<Json> Add(string session, Json replay)
        {
            store.WriteReplay(session, replay);
            return Deliver(session, replay);
        }

        /// <summary>Sends what is waiting. A refusal is reported, and doesn't stop the others.</summary>
        public async Task<IReadOnlyList<Json>> Flush()
        {
            Json?[] receipts = await Task.WhenAll(store.Outbox.Select(Redeliver));
            return receipts.OfType<Json>().ToList();
        }

        private static bool IsSameInput(Json first, Json second) =>
            first.Fields.All(field => Equals(field.Value.Value, second[field.Key].Value));

        private async Task<Json?> Redeliver(string session)
        {
            try
            {
                return store.ReadReplay(session) is Json replay ? await Deliver(session, replay) : null;
            }
            catch (Exception error)
            {
                platform.Report(error);
                return null;
            }
        }

        private async Task<Json> Deliver(string session, Json replay)
        {
            try
            {
                Json receipt = await connection.Retry(Connection.Forever, () => Post(session, replay));
                store.Remove(session);
                return receipt;
            }
            // No later try could succeed. A `bad_ticket` is kept, as it may be for a service at another address.
            catch (UmpireException error) when (error.Code is "conflict" or "malformed" or "too_large")
            {
                store.Remove(session);
                throw;
            }
        }

        private async Task<Json> Post(string session, Json replay)
        {
            // Sent, such a log would be rejected for good.
            if (replay["online"].Value is true && !Extends(replay["inputs"].Items, await Committed(session)))
            {
                throw new UmpireException("conflict", $"session {session} went on elsewhere: resume it");
            }
            Json receipt = await connection.SendOnce("/v1/replays", replay);
            return Equals(receipt["session"].Value, session)
                ? receipt
                : throw new UmpireException("unreachable", "the answer to a replay is not its receipt");
        }

        private async Task<IList<Json>> Committed(string session)
        {
            try
            {
                return (await connection.SendOnce(Connection.SessionPath(session)))["inputs"].Items;
            }
            // A cluster queues a replay while its shard is down. Any other cause is left for the replay's own refusal.
            catch (UmpireException error) when (error.Code == "unavailable" || !error.MayPass)
            {
                return Array.Empty<Json>();
            }
        }
    }
}
