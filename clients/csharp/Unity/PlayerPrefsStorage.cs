using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Umpire
{
    /// <summary>Keeps texts in PlayerPrefs. In WebGL, that holds 1 MB in all.</summary>
    public sealed class PlayerPrefsStorage : IStorage
    {
        private const string Prefix = "umpire/";

        /// <summary>PlayerPrefs can't list its keys.</summary>
        private const string Index = "umpire-keys";

        public IReadOnlyList<string> Keys() => PlayerPrefs.GetString(Index).Split(' ').Where(key => key != "").ToList();

        public string? Read(string key) =>
            PlayerPrefs.HasKey(Prefix + key) ? PlayerPrefs.GetString(Prefix + key) : null;

        public void Write(string key, string text)
        {
            PlayerPrefs.SetString(Prefix + key, text);
            SaveWith(Keys().Union(new[] { key }));
        }

        public void Append(string key, string text) => Write(key, Read(key) + text);

        public void Delete(string key)
        {
            PlayerPrefs.DeleteKey(Prefix + key);
            SaveWith(Keys().Where(other => other != key));
        }

        private static void SaveWith(IEnumerable<string> keys)
        {
            PlayerPrefs.SetString(Index, string.Join(" ", keys));
            PlayerPrefs.Save();
        }
    }
}
