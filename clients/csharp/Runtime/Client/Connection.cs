using System;
using System.Threading.Tasks;

namespace Umpire
{
    /// <summary>Requests to the service, and how they are repeated. Every route is safe to repeat.</summary>
    internal sealed class Connection
    {
        public const int Forever = int.MaxValue;

        private const double FirstWaitSeconds = 0.5;
        private const double LongestWaitSeconds = 30;

        private readonly string url;
        private readonly Func<Task<string>> fetchToken;
        private readonly Platform platform;
        private readonly Random jitter = new Random();
        private string? token;

        public Connection(string url, Func<Task<string>> fetchToken, Platform platform)
        {
            if (!Uri.TryCreate(url, UriKind.Absolute, out Uri? address) || address.Scheme is not ("http" or "https"))
            {
                throw new ArgumentException($"the url \"{url}\" must begin with http:// or https://");
            }
            this.url = url.TrimEnd('/');
            this.fetchToken = fetchToken;
            this.platform = platform;
        }

        public bool IsClosed { get; set; }

        public static string SessionPath(string session) => "/v1/sessions/" + Uri.EscapeDataString(session);

        public Task<Json> Send(string path, Json? body = null, int tries = 4) =>
            Retry(tries, () => SendOnce(path, body));

        public async Task<Json> Retry(int tries, Func<Task<Json>> attempt)
        {
            for (int tried = 1; ; tried++)
            {
                try
                {
                    return await attempt();
                }
                catch (UmpireException error) when (error.MayPass && tried < tries)
                {
                    double wait = Math.Min(LongestWaitSeconds, FirstWaitSeconds * Math.Pow(2, tried - 1));
                    // The jitter keeps players who lost the service together from all coming back together.
                    wait *= 1 - (jitter.NextDouble() / 2);
                    await platform.Clock.Wait(Math.Max(wait, error.RetryAfterSeconds));
                }
            }
        }

        public async Task<Json> SendOnce(string path, Json? body = null)
        {
            if (IsClosed)
            {
                throw new UmpireException("closed", "the client has been disposed");
            }
            (int status, string text, string? retryAfter) = await Exchange(path, body?.ToString());
            Json answer = ParseObject(text);
            if (status == 200 && !answer.IsNull)
            {
                return answer;
            }
            UmpireException failure = Failure(status, answer);
            failure.RetryAfterSeconds = int.TryParse(retryAfter, out int seconds) ? seconds : 0;
            if (failure.Code == "unauthorized")
            {
                token = null;
            }
            throw failure;
        }

        private async Task<(int Status, string Body, string? RetryAfter)> Exchange(string path, string? body)
        {
            string bearer;
            try
            {
                bearer = token ??= (await fetchToken()).Trim();
            }
            catch (Exception cause)
            {
                throw new UmpireException("unauthorized", $"the token function failed: {cause.Message}", cause);
            }
            try
            {
                return await platform.Transport.Send(url + path, bearer, body);
            }
            catch (Exception cause)
            {
                throw new UmpireException("unreachable", $"can't reach {url}: {cause.Message}", cause);
            }
        }

        private UmpireException Failure(int status, Json answer)
        {
            if (status == 202)
            {
                return new UmpireException("unavailable", "the replay is queued");
            }
            // Without these, a proxy or a captive portal spoke, so the service has yet to.
            return answer["code"].Value is string code && answer["detail"].Value is string detail
                ? new UmpireException(code, detail)
                : new UmpireException("unreachable", $"{url} answered {status}, but not as Umpire does");
        }

        private static Json ParseObject(string text)
        {
            try
            {
                return text.StartsWith("{", StringComparison.Ordinal) ? Json.Parse(text) : Json.Null;
            }
            catch (FormatException)
            {
                return Json.Null;
            }
        }
    }
}
