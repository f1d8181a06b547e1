//! `umpire deal`.

use anyhow::{Context, bail};
use serde_json::{Value, json};
use umpire_games::{
    GameKind, Seed, Setup,
    bubble::{Attempt, BubbleSetup, Level},
    rhythm::{self, LANES, RhythmSetup},
    wind,
};
use umpire_protocol::SetupFields;

use crate::{exit::Exit, terminal, wording};

/// The game, seed and setup that a play starts from.
#[derive(clap::Args)]
pub(crate) struct Table {
    /// rhythm, bubble or wind
    game: GameKind,
    /// 64 hex digits; for wind, the hidden seed
    #[arg(long, value_name = "HEX")]
    pub(super) seed: Seed,
    /// Such as {"song": "snack-time", "pet": "munchlet"}, {"open_level": 12} or {"watch": "starter"}
    #[arg(long, value_name = "JSON")]
    setup: String,
}

impl Table {
    pub(super) fn setup(&self) -> anyhow::Result<Setup> {
        let fields: SetupFields = umpire_protocol::json::read(self.setup.as_bytes()).context("--setup")?;
        Ok(fields.for_game(self.game)?)
    }
}

/// A deal for programs, and for people.
struct Deal {
    json: Value,
    lines: Vec<String>,
}

pub(super) fn run(table: &Table, json: bool) -> anyhow::Result<Exit> {
    let setup = table.setup()?;
    let deal = match &setup {
        Setup::Rhythm(setup) => chart(&table.seed, *setup),
        Setup::Bubble(setup) => first_attempt(&table.seed, *setup)?,
        Setup::Wind(_) => rolls(&table.seed),
        other => bail!("{} has no deal to show", other.game()),
    };
    if json {
        terminal::print_json(&deal.json)?;
    } else {
        terminal::print(format!("{}\n{}", wording::setup(&setup), deal.lines.join("\n")))?;
    }
    Ok(Exit::Fine)
}

fn chart(seed: &Seed, RhythmSetup { song, pet, .. }: RhythmSetup) -> Deal {
    let (length, fall_speed) = (song.length_ms(), pet.fall_speed());
    let mut lines = vec![
        format!(
            "{} notes in {length} ms at {} BPM, fall speed {fall_speed}\n",
            song.note_count(),
            song.bpm()
        ),
        "note      at  0 1 2 3".to_owned(),
    ];
    let mut notes = Vec::new();
    for (index, note) in rhythm::chart(seed, song).iter().enumerate() {
        let (lanes, beats): (Vec<u8>, Vec<u32>) = (note.lanes().collect(), note.beat_times(song).collect());
        let drawn: String =
            (0..LANES as u8).map(|lane| if lanes.contains(&lane) { "o " } else { ". " }).collect();
        let held = if beats.is_empty() { String::new() } else { format!(", beats at {beats:?}") };
        lines.push(format!("{index:>4}  {:>6}  {drawn} {}{held}", note.at, note.kind()));
        notes.push(json!({"at": note.at, "kind": note.kind(), "lanes": lanes, "beats": beats}));
    }
    Deal { json: json!({"length": length, "fall_speed": fall_speed, "notes": notes}), lines }
}

fn first_attempt(seed: &Seed, setup: BubbleSetup) -> anyhow::Result<Deal> {
    let level = Level::get(setup.open_level).context("there is no such level")?;
    let (board, queue) = (level.board.rows(), Attempt::new(seed, 1, level).queue());
    let mut lines = vec![format!("{}\n", wording::level(&level))];
    lines.extend(wording::board(&board, None));
    lines.push(format!("\nqueue: {}, then {}", queue[0], queue[1]));
    let Level { number, goal, target, shots, .. } = level;
    let json = json!({"level": number, "goal": goal, "target": target, "shots": shots, "board": board, "queue": queue});
    Ok(Deal { json, lines })
}

fn rolls(hidden_seed: &Seed) -> Deal {
    let rolls = wind::rolls(hidden_seed);
    let say =
        |(round, succeeds)| format!("round {round}: a push {}", if succeeds { "succeeds" } else { "slips" });
    Deal { json: json!({"rolls": rolls}), lines: (1..).zip(rolls).map(say).collect() }
}
