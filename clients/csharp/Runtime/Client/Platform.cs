using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Umpire
{
    /// <summary>
    /// What a client needs of its device. <c>UnityPlatform</c> and <c>DotNetPlatform</c> are ready-made.
    /// </summary>
    public class Platform
    {
        public Platform(ITransport transport, IClock clock, IStorage storage, Action<Exception> report)
        {
            Transport = transport;
            Clock = clock;
            Storage = storage;
            Report = report;
        }

        public ITransport Transport { get; set; }

        public IClock Clock { get; set; }

        public IStorage Storage { get; set; }

        /// <summary>Is given the failures that no call is waiting on, such as a full disk.</summary>
        public Action<Exception> Report { get; set; }
    }

    public interface ITransport
    {
        /// <summary>Posts the JSON body, or with none does a GET. It throws if there is no answer in time.</summary>
        Task<(int Status, string Body, string? RetryAfter)> Send(string url, string token, string? body);
    }

    public interface IClock
    {
        /// <summary>Seconds of real time since any fixed moment. It never goes back.</summary>
        double Now { get; }

        Task Wait(double seconds);
    }

    /// <summary>Texts that outlast the process. Keys are safe as the names of files.</summary>
    public interface IStorage
    {
        IReadOnlyList<string> Keys();

        string? Read(string key);

        /// <summary>Replaces a text. A crash leaves the old or the new, and once this returns, the new.</summary>
        void Write(string key, string text);

        /// <summary>
        /// Adds to a text, or begins one. It is called for each input, so it need not wait for the disk.
        /// </summary>
        void Append(string key, string text);

        void Delete(string key);
    }
}
