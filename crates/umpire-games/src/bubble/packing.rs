//! Packs the table of levels for WebAssembly, where every byte is downloaded. `build.rs` packs it.
//!
//! Gzip can't see that a cell is usually the colour of a neighbour. This is a binary arithmetic coder that does,
//! and it needs about half the room.

/// The bytes in a line of the table, in its level's number, and before its board.
const LINE: usize = 122;
const NUMBER: usize = 4;
const HEAD: usize = 17;
const SLOT_BITS: u32 = 19;

/// The range of codes that is still possible, and what has been learned so far.
struct Coder {
    low: u32,
    high: u32,
    /// By the hash of a context and a byte's first bits: the chance of a 1 out of 2^16, and the bits seen.
    odds: Vec<(u16, u8)>,
}

impl Coder {
    fn new() -> Self {
        Self { low: 0, high: u32::MAX, odds: vec![(1 << 15, 0); 1 << SLOT_BITS] }
    }

    /// Codes the byte that follows `before`. Only packing knows it, as `known`.
    fn byte(&mut self, before: &[u8], known: u8, side: &mut impl Side) -> u8 {
        let (context, ranking) = context(before);
        let known = rank(&ranking, known).unwrap_or(known);
        let (context, mut byte) = (context << 8, 1);
        for place in (0..8).rev() {
            let slot = (context | byte).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS);
            let (chance, seen) = &mut self.odds[slot as usize];
            let split = self.low + ((u64::from(self.high - self.low) * u64::from(*chance)) >> 16) as u32;
            let bit = side.bit(known >> place & 1 == 1, split);
            (self.low, self.high) = if bit { (self.low, split) } else { (split + 1, self.high) };
            let (from, to) = (i32::from(*chance), if bit { 0xffff } else { 1 });
            *chance = (from + 2 * (to - from) / (2 * i32::from(*seen) + 3)) as u16;
            *seen = seen.saturating_add(1);
            while (self.low ^ self.high) >> 24 == 0 {
                side.settled((self.low >> 24) as u8);
                (self.low, self.high) = (self.low << 8, self.high << 8 | 0xff);
            }
            byte = byte << 1 | u64::from(bit);
        }
        ranking.get(usize::from(byte as u8)).copied().unwrap_or(byte as u8)
    }
}

/// What the next byte is guessed from and, on the board, the letters with the neighbours' first. A cell is coded
/// by its rank among those, so that what is learned of one colour serves for all.
fn context(before: &[u8]) -> (u64, Vec<u8>) {
    let back = |distance| before.len().checked_sub(distance).map_or(0, |index| before[index]);
    let column = before.len() % LINE;
    let (mut key, mut ranking) = ([0; 8], Vec::new());
    match back(LINE) {
        gap @ (b' ' | b'\n') => key[..2].copy_from_slice(&[1, gap]),
        above if column < NUMBER => {
            key[..4].copy_from_slice(&[2, column as u8, above, u8::from(back(1) == back(LINE + 1))]);
        }
        _ if column < HEAD => key[..3].copy_from_slice(&[3, column as u8, back(1)]),
        _ => {
            // Two cells to the left and, below row 0, three above.
            let neighbours = &[1, 2, 8, 9, 10].map(back)[..if column < HEAD + 10 { 2 } else { 5 }];
            for &letter in b". *".iter().chain(neighbours).chain(b"APSBGC") {
                if !ranking.contains(&letter) {
                    ranking.push(letter);
                }
            }
            key[0] = 4 + neighbours.len() as u8;
            for (slot, &letter) in key[1..].iter_mut().zip(neighbours) {
                *slot = rank(&ranking, letter).unwrap_or(0);
            }
        }
    }
    (u64::from_le_bytes(key), ranking)
}

fn rank(ranking: &[u8], letter: u8) -> Option<u8> {
    ranking.iter().position(|&ranked| ranked == letter).map(|rank| rank as u8)
}

/// What packing and unpacking do differently.
trait Side {
    /// A bit of the text, where codes up to `split` mean 1.
    fn bit(&self, known: bool, split: u32) -> bool;
    /// The code's next byte is now certain.
    fn settled(&mut self, byte: u8);
}

#[cfg(not(target_family = "wasm"))]
pub(super) fn pack(text: &[u8]) -> Vec<u8> {
    struct Packer(Vec<u8>);

    impl Side for Packer {
        fn bit(&self, known: bool, _: u32) -> bool {
            known
        }

        fn settled(&mut self, byte: u8) {
            self.0.push(byte);
        }
    }

    let (mut coder, mut packer) = (Coder::new(), Packer(Vec::new()));
    for index in 0..text.len() {
        coder.byte(&text[..index], text[index], &mut packer);
    }
    packer.0.extend(coder.low.to_be_bytes());
    packer.0
}

pub(super) fn unpack(packed: &[u8], length: usize) -> Vec<u8> {
    struct Unpacker<'a>(&'a [u8]);

    impl Side for Unpacker<'_> {
        fn bit(&self, _: bool, split: u32) -> bool {
            self.0.first_chunk().is_some_and(|&code| u32::from_be_bytes(code) <= split)
        }

        fn settled(&mut self, _: u8) {
            self.0 = &self.0[1..];
        }
    }

    let (mut coder, mut unpacker, mut text) = (Coder::new(), Unpacker(packed), Vec::with_capacity(length));
    while text.len() < length {
        text.push(coder.byte(&text, 0, &mut unpacker));
    }
    text
}
