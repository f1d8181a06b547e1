using System.IO;
using System.Text;
using System.Threading.Tasks;
using UnityEngine;
using UnityEngine.Networking;

namespace Umpire
{
    /// <summary>Unity's network, clock and storage. It all runs on the main thread, so it suits WebGL.</summary>
    public sealed class UnityPlatform : Platform
    {
        public UnityPlatform()
            : base(new WebRequests(), new FrameClock(), ChooseStorage(), Debug.LogException)
        {
        }

        // In WebGL, a file may not have reached the browser's storage when the tab closes.
        private static IStorage ChooseStorage() => Application.platform == RuntimePlatform.WebGLPlayer
            ? new PlayerPrefsStorage()
            : new FileStorage(Path.Combine(Application.persistentDataPath, "umpire"));

        private sealed class WebRequests : ITransport
        {
            public async Task<(int Status, string Body, string? RetryAfter)> Send(
                string url, string token, string? body)
            {
                using var request = new UnityWebRequest(url, body == null ? "GET" : "POST");
                request.timeout = 15;
                request.downloadHandler = new DownloadHandlerBuffer();
                request.SetRequestHeader("Authorization", "Bearer " + token);
                if (body != null)
                {
                    request.uploadHandler = new UploadHandlerRaw(Encoding.UTF8.GetBytes(body));
                    request.SetRequestHeader("Content-Type", "application/json");
                }
                var done = new TaskCompletionSource<bool>();
                request.SendWebRequest().completed += _ => done.SetResult(true);
                await done.Task;
                string? retryAfter = request.GetResponseHeader("Retry-After");
                return request.result == UnityWebRequest.Result.ConnectionError
                    ? throw new IOException(request.error)
                    : ((int)request.responseCode, request.downloadHandler.text, retryAfter);
            }
        }

        private sealed class FrameClock : IClock
        {
            public double Now => Time.realtimeSinceStartupAsDouble;

            public async Task Wait(double seconds)
            {
                double end = Now + seconds;
                while (Now < end)
                {
                    // Unity goes on from here in the next frame.
                    await Task.Yield();
                }
            }
        }
    }
}
