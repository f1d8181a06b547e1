using System;
using System.Collections.Generic;

namespace Umpire
{
    /// <summary>A session's chance: ChaCha with eight rounds. Each draw takes one word.</summary>
    public sealed class SeededRandom
    {
        private const int Words = 16;
        private const int Counter = 12;

        /// <summary>The text "expand 32-byte k".</summary>
        private static readonly uint[] Constants = { 0x61707865, 0x3320646e, 0x79622d32, 0x6b206574 };

        private readonly uint[] start = new uint[Words];
        private readonly uint[] block = new uint[Words];
        private int used = Words;

        internal SeededRandom(uint[] key)
        {
            Constants.CopyTo(start, 0);
            key.CopyTo(start, Constants.Length);
        }

        /// <summary>Set while a host only asks. A draw then would make the play depend on who asked.</summary>
        internal bool IsLocked { get; set; }

        /// <summary>A whole number from 0 to <paramref name="bound"/> - 1.</summary>
        public int Below(int bound) => bound > 0
            ? (int)(((ulong)NextWord() * (uint)bound) >> 32)
            : throw new ArgumentOutOfRangeException(nameof(bound), $"there is nothing to draw below {bound}");

        /// <summary>True so many times in a hundred: 0.1 is once in a thousand.</summary>
        public bool Chance(double percent) => NextWord() * 100L < percent * (1L << 32);

        /// <summary>One item of a list that is not empty.</summary>
        public T Pick<T>(IReadOnlyList<T> items) => items[Below(items.Count)];

        private uint NextWord()
        {
            if (IsLocked)
            {
                throw new InvalidOperationException("only Init, Apply, Tick, Settle and the dealer may draw chance");
            }
            if (used == Words)
            {
                MakeBlock();
            }
            return block[used++];
        }

        private void MakeBlock()
        {
            start.CopyTo(block, 0);
            for (int round = 0; round < 8; round += 2)
            {
                Mix(ref block[0], ref block[4], ref block[8], ref block[12]);
                Mix(ref block[1], ref block[5], ref block[9], ref block[13]);
                Mix(ref block[2], ref block[6], ref block[10], ref block[14]);
                Mix(ref block[3], ref block[7], ref block[11], ref block[15]);
                Mix(ref block[0], ref block[5], ref block[10], ref block[15]);
                Mix(ref block[1], ref block[6], ref block[11], ref block[12]);
                Mix(ref block[2], ref block[7], ref block[8], ref block[13]);
                Mix(ref block[3], ref block[4], ref block[9], ref block[14]);
            }
            for (int index = 0; index < Words; index++)
            {
                block[index] = unchecked(block[index] + start[index]);
            }
            // The limit on time ends a replay long before the counter needs its high word.
            start[Counter]++;
            used = 0;
        }

        private static void Mix(ref uint a, ref uint b, ref uint c, ref uint d)
        {
            unchecked
            {
                a += b;
                d = Rotate(d ^ a, 16);
                c += d;
                b = Rotate(b ^ c, 12);
                a += b;
                d = Rotate(d ^ a, 8);
                c += d;
                b = Rotate(b ^ c, 7);
            }
        }

        private static uint Rotate(uint word, int bits) => (word << bits) | (word >> (32 - bits));
    }
}
