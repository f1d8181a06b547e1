using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;

namespace Umpire.Conformance
{
    /// <summary>
    /// One program for both .NET and Mono. It is a runner of the games that it is given, or else the harness's driver.
    /// </summary>
    internal static class Program
    {
        private static readonly Dictionary<string, Func<Rules>> Games = new()
        {
            ["trial"] = () => new Trial(),
            ["fickle"] = () => new Fickle(),
            ["gems"] = () => new Example.Gems(),
        };

        private static async Task Main(string[] arguments)
        {
            if (arguments.Length > 0)
            {
                Runner.Serve(arguments.Select(game => Games[game]).ToArray());
                return;
            }
            TextWriter output = Console.Out;
            Console.SetOut(Console.Error);
            using var driver = new Driver(Games);
            for (string? line = Console.ReadLine(); line != null; line = Console.ReadLine())
            {
                output.WriteLine(await driver.Answer(Json.Parse(line)));
            }
        }
    }
}
