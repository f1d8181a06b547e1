/** The words of a random stream: ChaCha with eight rounds, as docs/random-streams.md gives it. */

/** The text "expand 32-byte k". */
const CONSTANTS = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574];
const COUNTER = 12;

/** Gives a function that returns the stream's next word. */
export function openStream(key: number[]): () => number {
  const start = [...CONSTANTS, ...key, 0, 0, 0, 0].map((word) => word | 0);
  let block: number[] = [];
  let blocks = 0;
  let used = 0;
  return () => {
    if (used === block.length) {
      // The limit on time ends a replay long before the counter needs its high word.
      start[COUNTER] = blocks++;
      block = makeBlock(start);
      used = 0;
    }
    const index = used++;
    return ((block[index] as number) + (start[index] as number)) >>> 0;
  };
}

/** A block before its last step, which adds `start` to it. */
function makeBlock(start: number[]): number[] {
  const words = start.slice();
  for (let round = 0; round < 8; round += 2) {
    mix(words, 0, 4, 8, 12);
    mix(words, 1, 5, 9, 13);
    mix(words, 2, 6, 10, 14);
    mix(words, 3, 7, 11, 15);
    mix(words, 0, 5, 10, 15);
    mix(words, 1, 6, 11, 12);
    mix(words, 2, 7, 8, 13);
    mix(words, 3, 4, 9, 14);
  }
  return words;
}

/** A quarter round. Its rotations are written out, because calls are slow in QuickJS. */
function mix(words: number[], first: number, second: number, third: number, fourth: number): void {
  let a = words[first] as number;
  let b = words[second] as number;
  let c = words[third] as number;
  let d = words[fourth] as number;
  a = (a + b) | 0;
  d = ((d ^ a) << 16) | ((d ^ a) >>> 16);
  c = (c + d) | 0;
  b = ((b ^ c) << 12) | ((b ^ c) >>> 20);
  a = (a + b) | 0;
  d = ((d ^ a) << 8) | ((d ^ a) >>> 24);
  c = (c + d) | 0;
  b = ((b ^ c) << 7) | ((b ^ c) >>> 25);
  words[first] = a;
  words[second] = b;
  words[third] = c;
  words[fourth] = d;
}
