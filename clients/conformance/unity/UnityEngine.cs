// The parts of Unity's API that the package and its example use, declared so that the compiler can check those.
// Nothing runs this.
#pragma warning disable CS0626, CS0824, CA1707, CA1708, IDE1006
using System;

namespace UnityEngine
{
    public enum RuntimePlatform
    {
        WebGLPlayer,
    }

    public static class Application
    {
        public static extern RuntimePlatform platform { get; }

        public static extern string persistentDataPath { get; }
    }

    public static class Time
    {
        public static extern double realtimeSinceStartupAsDouble { get; }
    }

    public static class Debug
    {
        public static extern void Log(object message);

        public static extern void LogException(Exception exception);
    }

    public static class PlayerPrefs
    {
        public static extern bool HasKey(string key);

        public static extern string GetString(string key);

        public static extern void SetString(string key, string value);

        public static extern void DeleteKey(string key);

        public static extern void Save();
    }

    public class AsyncOperation
    {
        public extern event Action<AsyncOperation> completed;
    }
}

namespace UnityEngine.Networking
{
    public sealed class UnityWebRequest : IDisposable
    {
        public extern UnityWebRequest(string url, string method);

        public enum Result
        {
            ConnectionError,
        }

        public extern int timeout { get; set; }

        public extern DownloadHandler downloadHandler { get; set; }

        public extern UploadHandlerRaw uploadHandler { get; set; }

        public extern Result result { get; }

        public extern string error { get; }

        public extern long responseCode { get; }

        public extern void SetRequestHeader(string name, string value);

        public extern string GetResponseHeader(string name);

        public extern AsyncOperation SendWebRequest();

        public extern void Dispose();
    }

    public class DownloadHandler
    {
        public extern string text { get; }
    }

    public sealed class DownloadHandlerBuffer : DownloadHandler
    {
    }

    public sealed class UploadHandlerRaw
    {
        public extern UploadHandlerRaw(byte[] data);
    }
}
