//! The test vectors in `docs/` are what the code gives. On a difference, the failure prints the right block.

use umpire_core::{NamedInput, Play, Seed, Setup, Stream};
use umpire_games::{
    bubble::{Angle, BubbleSetup, Cell, Flight, Level},
    rhythm::{Pet, RhythmSetup, Song, chart},
    wind::{WindSetup, rolls},
};

use crate::actions::Action;

const STREAMS: &str = include_str!("../../../../docs/random-streams.md");
const RHYTHM: &str = include_str!("../../../../docs/games/rhythm.md");
const BUBBLE: &str = include_str!("../../../../docs/games/bubble.md");
const WIND: &str = include_str!("../../../../docs/games/wind.md");

fn seed() -> Seed {
    Seed::from_number(1)
}

#[track_caller]
fn check(page: &str, lines: impl IntoIterator<Item = String>) {
    let block = format!("```text\n{}\n```\n", lines.into_iter().collect::<Vec<_>>().join("\n"));
    assert!(page.contains(&block), "the page lacks this block:\n{block}");
}

#[test]
#[should_panic(expected = "the page lacks this block")]
fn a_wrong_vector_is_noticed() {
    check(WIND, ["seed 1: 2".to_owned()]);
}

fn spaced(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

/// The score and state hash at the start, after each input, and once finished.
fn steps(setup: &Setup, inputs: &[NamedInput]) -> Vec<String> {
    let ruleset = umpire_games::catalogue().get(setup.game(), 1).unwrap();
    let mut game = ruleset.deal(&seed(), setup).unwrap();
    let line =
        |label: &str, game: &dyn Play| format!("{label:<40} {:>4} {}", game.score(), game.state_hash());
    let mut lines = vec![line("dealt", &*game)];
    for input in inputs {
        game.apply(&ruleset.manifest().resolve(input).unwrap()).unwrap();
        lines.push(line(&serde_json::to_string(input).unwrap(), &*game));
    }
    game.finish();
    lines.push(line("finished", &*game));
    lines
}

#[test]
fn streams() {
    let stream = || Stream::new(&seed(), "rhythm/chart");
    let words = |skip| {
        let mut stream = stream();
        spaced(std::iter::repeat_with(|| format!("{:08x}", stream.word())).skip(skip).take(4))
    };
    let mut ranged = stream();
    let lines = [
        format!("seed          {}", seed()),
        format!("commitment    {}", seed().commitment()),
        format!("key           {}", blake3::keyed_hash(&seed().0, b"rhythm/chart")),
        format!("words 0-3     {}", words(0)),
        format!("words 64-67   {}", words(64)),
        format!("below(100) x8 {}", spaced((0..8).map(|_| ranged.below(100)))),
    ];
    check(STREAMS, lines);
}

#[test]
fn rhythm_chart() {
    let song = Song::MorningMunch;
    let notes = chart(&seed(), song).into_iter().map(|note| {
        let lanes = spaced(note.lanes()).replace(' ', "+");
        format!("{}:{lanes}{}", note.at, "~".repeat(note.beat_times(song).count()))
    });
    check(RHYTHM, notes.collect::<Vec<_>>().chunks(10).map(spaced));
}

/// This is also what keeps released charts from changing.
#[test]
fn rhythm_chart_digests() {
    let digest = |song: Song| {
        let mut hasher = blake3::Hasher::new();
        for note in (0..1_000).flat_map(|seed| chart(&Seed::from_number(seed), song)) {
            let words =
                [note.at, note.lanes().map(|lane| 1 << lane).sum(), note.beat_times(song).count() as u32];
            hasher.update(words.map(u32::to_le_bytes).as_flattened());
        }
        format!("{song:<13} {}", hasher.finalize())
    };
    check(RHYTHM, Song::ALL.iter().copied().map(digest));
}

#[test]
fn rhythm_play() {
    let setup = RhythmSetup::new(Song::MorningMunch, Pet::Munchlet);
    let notes = chart(&seed(), setup.song);
    let mut inputs = Vec::new();
    for (note, error_ms) in notes.iter().zip([0, -51, 200, 201]) {
        let (at, lane) = (note.at.strict_add_signed(error_ms), note.lanes().next().unwrap().into());
        inputs.extend([Action::Press { lane }.at(at), Action::Release { lane }.at(at + 80)]);
    }
    check(RHYTHM, steps(&Setup::from(setup), &inputs));
}

#[test]
fn bubble_flights() {
    let occupied = Level::get(45).unwrap().board.occupied();
    let line = |(ceiling, tenths)| {
        let angle = Angle::new(tenths).unwrap();
        let (flight, (sin, cos)) = (Flight::solve(occupied, ceiling, angle), angle.direction());
        let place = |cell: Cell| format!("{},{}", cell.row(), cell.col());
        let (struck, landed) = (flight.struck.map_or("top".into(), place), place(flight.landed));
        format!(
            "{ceiling:>7} {tenths:>5} {sin:>9} {cos:>8} {struck:>6} {landed:>6} {:>6} {:>4}",
            flight.banked, flight.duration_ms
        )
    };
    let heading = "ceiling angle       sin      cos struck landed banked   ms".to_owned();
    let shots = [(0, 0), (0, 1), (0, -237), (0, 450), (0, 800), (2, 300), (2, -600), (2, -799)];
    check(BUBBLE, [heading].into_iter().chain(shots.map(line)));
}

#[test]
fn bubble_play() {
    let shoot = |angle| Action::Shoot { angle };
    let start = Action::Start { level: 45 };
    let actions = [
        start,
        shoot(0),
        Action::Swap,
        shoot(-237),
        shoot(450),
        shoot(120),
        shoot(-600),
        Action::Quit,
        start,
    ];
    let inputs: Vec<_> = (0..).zip(actions).map(|(second, action)| action.at(1_000 * second)).collect();
    check(BUBBLE, steps(&Setup::from(BubbleSetup::new(45)), &inputs));
}

#[test]
fn wind_rolls() {
    let line = |seed| format!("seed {seed}: {}", spaced(rolls(&Seed::from_number(seed)).map(u8::from)));
    check(WIND, (1..=4).map(line));
}

#[test]
fn wind_play() {
    let inputs = [Action::Steady.at(500), Action::Steady.at(1_200), Action::Push.at(2_000)];
    check(WIND, steps(&Setup::from(WindSetup::new("starter")), &inputs));
}
