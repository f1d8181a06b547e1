using System;
using System.Collections.Generic;

namespace Umpire
{
    /// <summary>What <see cref="Rules.Init"/> is given. It can't be used once that has returned.</summary>
    public sealed class Start
    {
        private readonly Manifest manifest;
        private readonly List<Json> charges = new List<Json>();
        private Json given;
        private bool knows;
        private bool isClosed;

        internal Start(Manifest manifest, Json setup, Json given)
        {
            this.manifest = manifest;
            this.given = given;
            Setup = setup;
        }

        /// <summary>The player chooses this, so check it.</summary>
        public Json Setup { get; }

        /// <summary>A copy of the player's save, so changing it stores nothing.</summary>
        public Json Save => Look()["player"]["save"];

        public int Level => (int)Look()["player"]["level"];

        /// <summary>The start's date, in days since 1970.</summary>
        public int Day => (int)Look()["day"];

        /// <summary>How many the player has of an asset in <see cref="Manifest.Reads"/>.</summary>
        public long Asset(string name) =>
            Look()["player"]["assets"][name].Value as long?
                ?? throw new KeyNotFoundException($"the asset \"{name}\" is not in the manifest's Reads");

        /// <summary>
        /// Has the start take one of the config's prices. If the player can't pay, there is no start.
        /// </summary>
        public void Charge(string price)
        {
            CheckOpen();
            charges.Add(price);
        }

        internal void Close() => isClosed = true;

        /// <summary>The service records the player and the day only if the rules have looked at them.</summary>
        internal Json ToJson() => new Json { ["charges"] = Json.List(charges), ["knows"] = knows };

        private Json Look()
        {
            CheckOpen();
            knows = true;
            if (given["player"].IsNull)
            {
                given = NewPlayer();
            }
            return given;
        }

        private Json NewPlayer()
        {
            var assets = new Json();
            foreach (string name in manifest.Reads)
            {
                assets[name] = 0;
            }
            Json save = Json.Parse(manifest.Save?.ToString() ?? "{}");
            var player = new Json { ["save"] = save, ["level"] = 1, ["assets"] = assets };
            return new Json { ["player"] = player, ["day"] = 0 };
        }

        private void CheckOpen()
        {
            if (isClosed)
            {
                throw new InvalidOperationException("the start was used after Init had returned");
            }
        }
    }
}
