/** The words of a random stream: ChaCha with eight rounds, as docs/random-streams.md gives it. */

/** The text "expand 32-byte k". */
const CONSTANTS = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574];

/** Gives a function that returns the stream's next word. */
export function openStream(key: number[]): () => number {
  let block: Uint32Array = new Uint32Array(0);
  let blocks = 0;
  let used = 0;
  return () => {
    if (used === block.length) {
      block = makeBlock(key, blocks++);
      used = 0;
    }
    return block[used++] as number;
  };
}

function makeBlock(key: number[], counter: number): Uint32Array {
  // The limit on work ends a replay long before the counter needs its high word.
  const start = new Int32Array([...CONSTANTS, ...key, counter, 0, 0, 0]);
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
  return new Uint32Array(words.map((word, index) => word + (start[index] as number)).buffer);
}

/** A quarter round. Its rotations are written out, because calls are slow in QuickJS. */
function mix(words: Int32Array, first: number, second: number, third: number, fourth: number): void {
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
