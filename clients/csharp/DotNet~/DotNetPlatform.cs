using System;
using System.Diagnostics;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Threading.Tasks;

namespace Umpire
{
    /// <summary>The network, clock and storage of plain .NET or Mono.</summary>
    public sealed class DotNetPlatform : Platform
    {
        /// <param name="folder">Where to keep the outbox and the games in progress.</param>
        public DotNetPlatform(string folder)
            : base(new HttpTransport(), new StopwatchClock(), new FileStorage(folder), Console.Error.WriteLine)
        {
        }

        private sealed class HttpTransport : ITransport
        {
            private static readonly HttpClient Http = new HttpClient { Timeout = TimeSpan.FromSeconds(15) };

            public async Task<(int Status, string Body, string? RetryAfter)> Send(
                string url, string token, string? body)
            {
                using var request = new HttpRequestMessage(body == null ? HttpMethod.Get : HttpMethod.Post, url);
                request.Headers.Authorization = new AuthenticationHeaderValue("Bearer", token);
                request.Content = body == null ? null : new StringContent(body, Encoding.UTF8, "application/json");
                using HttpResponseMessage response = await Http.SendAsync(request);
                string text = await response.Content.ReadAsStringAsync();
                return ((int)response.StatusCode, text, response.Headers.RetryAfter?.ToString());
            }
        }

        private sealed class StopwatchClock : IClock
        {
            public double Now => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

            public Task Wait(double seconds) => Task.Delay(TimeSpan.FromSeconds(seconds));
        }
    }
}
