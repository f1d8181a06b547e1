using System;
using System.Collections.Generic;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

namespace Umpire
{
    /// <summary>
    /// One player's logs in progress, and replays in the outbox. A write that fails is reported and not thrown, because
    /// a full disk must not stop a play from being sent.
    /// </summary>
    internal sealed class Store
    {
        private readonly Platform platform;
        private readonly string logPrefix;
        private readonly string outboxPrefix;

        public Store(string player, Platform platform)
        {
            this.platform = platform;
            // An id may be too long for a file's name, or differ from another only by case.
            using SHA256 sha = SHA256.Create();
            byte[] hash = sha.ComputeHash(Encoding.UTF8.GetBytes(player));
            string owner = BitConverter.ToString(hash, 0, 8).Replace("-", "");
            logPrefix = owner + "-log-";
            outboxPrefix = owner + "-outbox-";
        }

        public IEnumerable<string> Logs => SessionsUnder(logPrefix);

        public IEnumerable<string> Outbox => SessionsUnder(outboxPrefix);

        /// <summary>The inputs up to the first line that a crash cut short.</summary>
        public List<Json> ReadLog(string session)
        {
            string[] lines = (platform.Storage.Read(logPrefix + session) ?? "").Split('\n');
            return lines.TakeWhile(line => line.EndsWith("}", StringComparison.Ordinal)).Select(Json.Parse).ToList();
        }

        public void AppendToLog(string session, string input) =>
            Attempt(() => platform.Storage.Append(logPrefix + session, input + "\n"));

        public void WriteLog(string session, IEnumerable<Json> inputs)
        {
            string lines = string.Concat(inputs.Select(input => $"{input}\n"));
            Attempt(() => platform.Storage.Write(logPrefix + session, lines));
        }

        /// <summary>A damaged replay is removed, so that its session can be resumed from the log.</summary>
        public Json? ReadReplay(string session)
        {
            try
            {
                return platform.Storage.Read(outboxPrefix + session) is string text ? Json.Parse(text) : null;
            }
            catch (FormatException cause)
            {
                platform.Storage.Delete(outboxPrefix + session);
                throw new FormatException($"the stored replay of session {session} is damaged", cause);
            }
        }

        public void WriteReplay(string session, Json replay) =>
            Attempt(() => platform.Storage.Write(outboxPrefix + session, replay.ToString()));

        public void RemoveLog(string session) => Attempt(() => platform.Storage.Delete(logPrefix + session));

        public void Remove(string session)
        {
            // The replay goes last, so that a crash in between leaves what the next client will clear up.
            RemoveLog(session);
            Attempt(() => platform.Storage.Delete(outboxPrefix + session));
        }

        private IEnumerable<string> SessionsUnder(string prefix) => platform.Storage.Keys()
            .Where(key => key.StartsWith(prefix, StringComparison.Ordinal))
            .Select(key => key.Substring(prefix.Length));

        private void Attempt(Action change)
        {
            try
            {
                change();
            }
            catch (Exception error)
            {
                platform.Report(error);
            }
        }
    }
}
