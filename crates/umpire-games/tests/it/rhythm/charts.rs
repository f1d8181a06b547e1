use proptest::{prelude::*, sample::select};
use umpire_core::Seed;
use umpire_games::rhythm::{Note, NoteKind, Song, chart};

use super::lanes;

/// BPM, length and notes, by song.
const SHEETS: [(u32, u32, usize); 4] =
    [(80, 45_000, 50), (100, 50_000, 70), (120, 55_000, 90), (140, 60_000, 120)];

/// A note's lanes, and the half-beats of its head and last beat.
type Span = (Vec<u8>, u32, u32);

fn half_beat(at: u32, song: Song) -> u32 {
    let half_beat = (at * song.bpm()).div_ceil(30_000);
    assert_eq!(half_beat * 30_000 / song.bpm(), at, "not on a half-beat");
    half_beat
}

fn spans(seed: &Seed, song: Song) -> Vec<Span> {
    let span = |note: Note| {
        let head = half_beat(note.at, song);
        let last = note.beat_times(song).fold(head, |before, at| {
            assert_eq!(half_beat(at, song), before + 2);
            before + 2
        });
        (lanes(note), head, last)
    };
    chart(seed, song).into_iter().map(span).collect()
}

fn broken_rules(spans: &[Span], song: Song) -> Vec<&'static str> {
    let (bpm, length_ms, notes) = SHEETS[song as usize];
    let has =
        |width, held| spans.iter().any(|(lanes, head, last)| lanes.len() == width && (last > head) == held);
    let needed_at = |at| -> usize {
        spans.iter().filter(|(_, head, last)| (*head..=*last).contains(&at)).map(|span| span.0.len()).sum()
    };
    let spaced = |lane| {
        let in_lane: Vec<_> = spans.iter().filter(|span| span.0.contains(&lane)).collect();
        in_lane.windows(2).all(|pair| pair[1].1 >= pair[0].2 + 2)
    };
    // Not a rule of the game, but the engine relies on it.
    let holds: Vec<_> = spans.iter().filter(|(_, head, last)| last > head).collect();
    let rules = [
        ("count", spans.len() == notes),
        ("kinds", has(1, false) && has(1, true) && has(2, false) && !has(2, true)),
        ("order", spans.windows(2).all(|pair| pair[0].1 < pair[1].1)),
        ("beats", spans.iter().all(|(lanes, head, last)| !lanes.is_empty() && last - head <= 8)),
        ("margins", spans.iter().all(|&(_, head, last)| head >= 4 && (last + 4) * 30_000 < length_ms * bpm)),
        ("two lanes", spans.iter().all(|span| needed_at(span.1) <= 2)),
        ("spacing", (0..4).all(spaced)),
        ("one hold", holds.windows(2).all(|pair| pair[1].1 >= pair[0].2 + 2)),
    ];
    rules.into_iter().filter(|&(_, holds)| !holds).map(|(name, _)| name).collect()
}

proptest! {
    #![proptest_config(crate::seeded(4_000))]

    #[test]
    fn every_chart_obeys_every_rule(seed: [u8; 32], song in select(Song::ALL)) {
        prop_assert_eq!(broken_rules(&spans(&Seed(seed), song), song), [""; 0]);
    }
}

#[test]
fn a_bad_chart_breaks_every_rule() {
    let bad = [(vec![0], 2, 12), (vec![0, 1], 2, 4)];
    let all = ["count", "kinds", "order", "beats", "margins", "two lanes", "spacing", "one hold"];
    assert_eq!(broken_rules(&bad, Song::SnackTime), all);
}

#[test]
fn tc_501_notes_fall_in_four_lanes() {
    for (&song, (bpm, length_ms, _)) in Song::ALL.iter().zip(SHEETS) {
        assert_eq!((song.bpm(), song.length_ms()), (bpm, length_ms));
        let mut used: Vec<u8> = chart(&Seed::from_number(1), song).into_iter().flat_map(lanes).collect();
        used.sort_unstable();
        used.dedup();
        assert_eq!(used, [0, 1, 2, 3]);
    }
}

#[test]
fn off_beats_holds_and_doubles_take_a_larger_share_as_bpm_rises() {
    let per_mille = |song: Song| {
        let notes: Vec<Note> = (0..200).flat_map(|seed| chart(&Seed::from_number(seed), song)).collect();
        let share =
            |is: &dyn Fn(&Note) -> bool| 1_000 * notes.iter().filter(|note| is(note)).count() / notes.len();
        [
            share(&|note| half_beat(note.at, song) % 2 == 1),
            share(&|note| note.kind() == NoteKind::Hold),
            share(&|note| note.kind() == NoteKind::Double),
        ]
    };
    for pair in Song::ALL.windows(2) {
        let (slower, faster) = (per_mille(pair[0]), per_mille(pair[1]));
        assert!((0..3).all(|index| slower[index] < faster[index]), "{slower:?}, then {faster:?}");
    }
}

#[test]
fn each_seed_deals_its_own_chart() {
    let mut charts: Vec<_> =
        (0..500).map(|seed| spans(&Seed::from_number(seed), Song::MorningMunch)).collect();
    charts.sort();
    charts.dedup();
    assert_eq!(charts.len(), 500);
}
