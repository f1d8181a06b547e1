//! Turns a seed into a song's notes.
//!
//! A chart is a two-beat pick-up, a run of four-beat bars, and a closing double. Each bar takes a rhythm from
//! a table, a motif that walks the lanes, and an accent on its first beat. Holds and doubles are only ever
//! accents, which is what keeps a player from needing three lanes.

use umpire_core::{Seed, Stream};

use super::{LANES, Song};

umpire_core::named_enum!(
    /// What a note asks for.
    NoteKind as "kind of note" {
        Single = "single",
        Hold = "hold",
        Double = "double",
    }
);

/// One note of a chart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Note {
    /// When its head is due.
    pub at: u32,
    pub(super) half_beat: u16,
    pub(super) lane_mask: u8,
    pub(super) beats: u8,
}

impl Note {
    #[inline]
    pub(super) fn new(song: Song, half_beat: u32, lane_mask: u8, beats: u32) -> Self {
        Self { at: song.half_beat_ms(half_beat), half_beat: half_beat as u16, lane_mask, beats: beats as u8 }
    }

    /// Single, hold or double.
    #[inline]
    pub fn kind(&self) -> NoteKind {
        if self.beats > 0 {
            NoteKind::Hold
        } else if self.lane_mask & self.lane_mask.wrapping_sub(1) != 0 {
            NoteKind::Double
        } else {
            NoteKind::Single
        }
    }

    #[inline]
    pub(super) fn needs(&self, lane: usize) -> bool {
        self.lane_mask >> lane & 1 == 1
    }

    /// Its lane, or a double's two, from the left.
    pub fn lanes(&self) -> impl Iterator<Item = u8> + use<> {
        let note = *self;
        (0..LANES as u8).filter(move |&lane| note.needs(lane.into()))
    }

    /// The times of a hold's beats after its head.
    pub fn beat_times(&self, song: Song) -> impl Iterator<Item = u32> + use<> {
        let head = u32::from(self.half_beat);
        (1..=u32::from(self.beats)).map(move |beat| song.half_beat_ms(head + 2 * beat))
    }
}

const BAR: u32 = 8;
const PICK_UP: [u32; 2] = [4, 6];
const FEWEST: u32 = 2;
const MOST: u32 = 5;

/// The half-beats of a bar of two to five notes: straight rhythms, then syncopated ones.
const RHYTHMS: [[&[&[u32]]; 2]; 4] = [
    [&[&[0, 4], &[0, 2], &[0, 6]], &[&[0, 3], &[0, 5]]],
    [&[&[0, 2, 4], &[0, 4, 6], &[0, 2, 6]], &[&[0, 3, 6], &[0, 3, 4], &[0, 4, 7], &[0, 2, 5]]],
    [&[&[0, 2, 4, 6]], &[&[0, 3, 4, 6], &[0, 2, 3, 6], &[0, 2, 5, 6], &[0, 3, 5, 7], &[0, 1, 4, 5]]],
    [&[&[0, 2, 4, 6, 7], &[0, 2, 3, 4, 6]], &[&[0, 1, 2, 3, 4], &[0, 3, 4, 5, 6], &[0, 2, 3, 5, 6]]],
];

/// Steps to the right between a bar's notes, modulo four: a run up, a run down, two
/// alternations and a zigzag.
const MOTIFS: [[u32; 4]; 5] = [[1, 1, 1, 1], [3, 3, 3, 3], [1, 3, 1, 3], [2, 2, 2, 2], [2, 3, 2, 3]];

/// The notes that `seed` deals for `song`, in order of time.
pub fn chart(seed: &Seed, song: Song) -> Vec<Note> {
    deal(seed, song, |note| note)
}

/// The chart with each note as `entry` stores it, which spares the engine a copy.
pub(super) fn deal<T>(seed: &Seed, song: Song, entry: impl Fn(Note) -> T) -> Vec<T> {
    let mut stream = Stream::new(seed, "rhythm/chart");
    let bars = song.last_half_beat() / BAR - 1;
    let counts = note_counts(&mut stream, song, bars);
    let accents = accents(&mut stream, song, bars);
    let mut writer =
        Writer { song, entry, notes: Vec::with_capacity(song.note_count() as usize), free_from: [0; LANES] };

    let first_lane = stream.below(4);
    for (step, half_beat) in (0..).zip(PICK_UP) {
        writer.note(half_beat, first_lane + step, 0);
    }
    for (bar, &count) in counts.iter().enumerate() {
        let start = BAR * (bar as u32 + 1);
        let syncopated = stream.chance(song.sheet().off_beat_percent);
        let rhythm = *stream.pick(RHYTHMS[(count - FEWEST) as usize][usize::from(syncopated)]);
        let motif = stream.pick(&MOTIFS);
        let wanted = stream.below(4);
        let mut lane = match accents[bar] {
            NoteKind::Single => writer.note(start, wanted, 0),
            NoteKind::Double => writer.double(start, wanted, 1 + stream.below(3)),
            NoteKind::Hold => {
                // A fourth beat falls on the next bar's first, so that must need only one lane.
                let longest = if accents[bar + 1] == NoteKind::Single { 4 } else { 3 };
                writer.note(start, wanted, 1 + stream.below(longest))
            }
        };
        for (offset, step) in rhythm[1..].iter().zip(motif) {
            lane = writer.note(start + offset, lane + step, 0);
        }
    }
    writer.double(BAR * (bars + 1), stream.below(4), 2);
    writer.notes
}

/// Spreads the notes evenly over the bars, then lets neighbours trade one, for runs and rests.
fn note_counts(stream: &mut Stream, song: Song, bars: u32) -> Vec<u32> {
    let total = song.note_count() - PICK_UP.len() as u32 - 1;
    let mut counts: Vec<u32> = (0..bars).map(|bar| total * (bar + 1) / bars - total * bar / bars).collect();
    for bar in 1..counts.len() {
        let roll = stream.below(200);
        let (from, to) = if roll.is_multiple_of(2) { (bar - 1, bar) } else { (bar, bar - 1) };
        if roll / 2 < song.sheet().off_beat_percent && counts[from] > FEWEST && counts[to] < MOST {
            counts[from] -= 1;
            counts[to] += 1;
        }
    }
    counts
}

/// Deals out the song's holds and doubles among the bars, and ends with the closing double.
fn accents(stream: &mut Stream, song: Song, bars: u32) -> Vec<NoteKind> {
    let (mut holds, mut doubles) = (song.sheet().hold_bars, song.sheet().double_bars);
    let mut accent = |bars_left| match stream.below(bars_left) {
        roll if roll < holds => {
            holds -= 1;
            NoteKind::Hold
        }
        roll if roll < holds + doubles => {
            doubles -= 1;
            NoteKind::Double
        }
        _ => NoteKind::Single,
    };
    (0..bars).map(|bar| accent(bars - bar)).chain([NoteKind::Double]).collect()
}

struct Writer<T, F> {
    song: Song,
    entry: F,
    notes: Vec<T>,
    /// The first half-beat at which each lane may have its next note.
    free_from: [u32; LANES],
}

impl<T, F: Fn(Note) -> T> Writer<T, F> {
    /// Takes the first free lane from `wanted` rightwards. A hold and the half-beat before block three at most.
    #[inline]
    fn take_lane(&mut self, half_beat: u32, wanted: u32, beats: u32) -> u32 {
        let mut lane = wanted % 4;
        while self.free_from[lane as usize] > half_beat {
            lane = (lane + 1) % 4;
        }
        self.free_from[lane as usize] = half_beat + 2 * beats + 2;
        lane
    }

    #[inline]
    fn note(&mut self, half_beat: u32, wanted: u32, beats: u32) -> u32 {
        let lane = self.take_lane(half_beat, wanted, beats);
        self.notes.push((self.entry)(Note::new(self.song, half_beat, 1 << lane, beats)));
        lane
    }

    fn double(&mut self, half_beat: u32, wanted: u32, spread: u32) -> u32 {
        let first = self.take_lane(half_beat, wanted, 0);
        let second = self.take_lane(half_beat, first + spread, 0);
        self.notes.push((self.entry)(Note::new(self.song, half_beat, 1 << first | 1 << second, 0)));
        second
    }
}
