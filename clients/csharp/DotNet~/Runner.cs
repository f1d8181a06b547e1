using System;
using System.IO;
using System.Security.Cryptography;
using System.Text;

namespace Umpire
{
    /// <summary>Makes a program a runner: one that the service starts, and has play its replays.</summary>
    public static class Runner
    {
        /// <summary>
        /// Answers on standard output until standard input ends. Each function makes new rules of one game.
        /// </summary>
        public static void Serve(params Func<Rules>[] games)
        {
            var utf8 = new UTF8Encoding(encoderShouldEmitUTF8Identifier: false);
            using var input = new StreamReader(Console.OpenStandardInput(), utf8, false, 1 << 16);
            using Stream output = Console.OpenStandardOutput();
            // Whatever the rules print would be taken for an answer.
            Console.SetOut(Console.Error);
            var steps = new Steps(games, HashBuild());
            for (string? line = input.ReadLine(); line != null; line = input.ReadLine())
            {
                // Each answer is sent at once, so that a play which hangs gets no other blamed.
                byte[] answer = utf8.GetBytes($"{steps.Answer(line)}\n");
                output.Write(answer, 0, answer.Length);
            }
        }

        /// <summary>
        /// Covers every file in the program's folder, since the rules may read their levels from there.
        /// </summary>
        private static string HashBuild()
        {
            string folder = AppContext.BaseDirectory;
            using SHA256 sha = SHA256.Create();
            var listing = new StringBuilder();
            string[] paths = Directory.GetFiles(folder, "*", SearchOption.AllDirectories);
            if (Array.Exists(paths, path => Path.GetFileName(path) == "umpire.toml"))
            {
                throw new InvalidOperationException($"the runner needs a folder to itself, as its build is every file in {folder}");
            }
            Array.Sort(paths, StringComparer.Ordinal);
            foreach (string path in paths)
            {
                using FileStream file = File.OpenRead(path);
                listing.Append($"{Hex(sha.ComputeHash(file))} {path.Substring(folder.Length).Replace('\\', '/')}\n");
            }
            return Hex(sha.ComputeHash(Encoding.UTF8.GetBytes(listing.ToString())));
        }

        private static string Hex(byte[] bytes) => BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant();
    }
}
