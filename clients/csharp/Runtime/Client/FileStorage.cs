using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;

namespace Umpire
{
    /// <summary>Keeps each text in a file of one folder.</summary>
    public sealed class FileStorage : IStorage
    {
        private const string Extension = ".umpire";

        private readonly string folder;

        public FileStorage(string folder) => this.folder = Directory.CreateDirectory(folder).FullName;

        public IReadOnlyList<string> Keys() =>
            Directory.GetFiles(folder, "*" + Extension).Select(path => Path.GetFileNameWithoutExtension(path)).ToList();

        public string? Read(string key) => File.Exists(PathOf(key)) ? File.ReadAllText(PathOf(key)) : null;

        public void Write(string key, string text)
        {
            string draft = Path.Combine(folder, key + ".new");
            using (FileStream file = File.Create(draft))
            {
                byte[] bytes = Encoding.UTF8.GetBytes(text);
                file.Write(bytes, 0, bytes.Length);
                file.Flush(flushToDisk: true);
            }
            if (File.Exists(PathOf(key)))
            {
                File.Replace(draft, PathOf(key), null);
            }
            else
            {
                File.Move(draft, PathOf(key));
            }
        }

        public void Append(string key, string text) => File.AppendAllText(PathOf(key), text);

        public void Delete(string key) => File.Delete(PathOf(key));

        private string PathOf(string key) => Path.Combine(folder, key + Extension);
    }
}
