//! How long a person waits for each feature, through each interface, on a ledger and on one ten times as large.
//!
//! The large ledger is the small one, after nine older cohorts of other players. So most answers are the same size in both.

mod ledger;
mod tasks;

use std::{collections::BTreeMap, path::Path, process::Command, time::Instant};

use anyhow::ensure;
use umpire_api::Role;

use self::{
    ledger::Lived,
    tasks::{Interface, Reach, TASKS, Task},
};
use crate::{
    figures::{Figures, median},
    load::{self, Pace},
    node::Game,
    process::{Umpire, output},
};

/// A figure is the median of this many tries, each with another player and session.
const TRIES: usize = 5;
const WHOLE_TRIES: usize = 1;
/// A shorter wait counts as this long when growth is worked out, because nobody notices it and it is mostly noise.
const UNNOTICED_MS: f64 = 20.0;

/// For each task, how far it reads and its milliseconds.
type Waits = BTreeMap<String, (Reach, f64)>;

pub(crate) fn measure(
    umpire: &Umpire,
    modules: &Path,
    plays: usize,
    figures: &mut Figures,
) -> anyhow::Result<()> {
    let game = Game::played(modules, "tiles", plays)?;
    let small = time_all(umpire, &game, 1)?;
    let large = time_all(umpire, &game, 10)?;
    for (name, (_, small_ms)) in &small {
        figures.add(&format!("{name}_small_ms"), *small_ms);
        figures.add(&format!("{name}_large_ms"), large[name].1);
    }
    for (figure, reach) in
        [("worst_look_up_growth", Reach::Part), ("worst_whole_ledger_growth", Reach::Whole)]
    {
        let of_reach = small.iter().filter(|(_, wait)| wait.0 == reach);
        let growths = of_reach.map(|(name, (_, small_ms))| large[name].1 / small_ms.max(UNNOTICED_MS));
        figures.add(figure, growths.fold(0.0, f64::max));
    }
    Ok(())
}

fn time_all(umpire: &Umpire, game: &Game, cohorts: usize) -> anyhow::Result<Waits> {
    let lived = Lived::make(umpire, game, cohorts)?;
    let mut waits = Waits::new();
    for task in TASKS {
        let tries = if task.reach == Reach::Whole { WHOLE_TRIES } else { TRIES };
        let times =
            (0..tries).map(|turn| time(umpire, &lived, task, turn)).collect::<anyhow::Result<Vec<_>>>()?;
        waits.insert(task.name.to_owned(), (task.reach, median(times)));
    }

    let mut client = Command::new("node");
    client.arg(game.scripts.join("waits.js")).arg(format!("http://{}", lived.studio.address));
    let printed = output(client.args(["newcomer", &lived.studio.token("newcomer")?]))?;
    for (call, times) in serde_json::from_str::<BTreeMap<String, Vec<f64>>>(&printed)? {
        waits.insert(format!("npm_{call}"), (Reach::Part, median(times)));
    }

    let look_up = lived.fill_in("player {player}", 0);
    let data = lived.studio.data;
    lived.studio.service.stop()?;
    let began = Instant::now();
    output(umpire.command(&["ledger", "--data"]).arg(data.path()).args(look_up.split(' ')))?;
    waits.insert("cli_stopped_player".to_owned(), (Reach::Part, milliseconds(began)));
    let began = Instant::now();
    let (service, _) = umpire.serve(data.path(), &[])?;
    waits.insert("cli_serve".to_owned(), (Reach::Part, milliseconds(began)));
    service.stop()?;
    Ok(waits)
}

fn time(umpire: &Umpire, lived: &Lived, task: &Task, turn: usize) -> anyhow::Result<f64> {
    let asked = lived.fill_in(task.asks, turn);
    let send = |address, request| {
        let mut run = load::send(address, vec![request], 1, Pace::Flat)?;
        anyhow::Ok(String::from_utf8(run.bodies.remove(0))?)
    };
    let admin = lived.token("sam", Role::Admin)?;
    let began = Instant::now();
    let answer = match task.interface {
        Interface::Http(role) => {
            let token = if role == Role::Player {
                lived.token(&lived.fill_in("{player}", turn), role)?
            } else {
                admin
            };
            let (line, body) = asked.split_once('\n').unwrap_or((&asked, ""));
            send(lived.studio.address, load::request(line, &token, lived.now, body.as_bytes()))?
        }
        Interface::Console => send(lived.console, load::page(&asked, &admin))?,
        Interface::CommandLine => {
            let mut command = umpire.command(&["ledger", "--by", "sam", "--data"]);
            command.arg(lived.studio.data.path()).args(asked.split(' '));
            output(&mut command)?
        }
    };
    let took = milliseconds(began);
    let expected = lived.fill_in(task.shows, turn);
    ensure!(answer.contains(&expected), "the answer to `{asked}` lacks `{expected}`: {answer:.2000}");
    Ok(took)
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}
