//! The C# and Godot examples, each verified and paid over HTTP beside what its bare runner allows.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Instant,
};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use umpire_core::{Manifest, Ruleset, Seed, Setup};
use umpire_games::bots::{Skill, play_at_random};
use umpire_modules::{Module, Program, Runners, stream_key};

use crate::{
    figures::Figures,
    node::{Game, Play},
    own_games::add_rates,
    process::Umpire,
    studio::{ON_NODE, Studio, WARM_UP},
};

/// The bot is slow, so plays are used again. Nothing in a runner or the service remembers a play.
const SEEDS: u64 = 500;
/// As for the built-in games. With fewer, plays this short leave the cores idle while each commit is synced.
const CONNECTIONS: usize = 1_000;

/// `commands` has each game's program, with a word on each line.
pub(crate) fn measure(
    umpire: &Umpire,
    modules: &Path,
    commands: &[String],
    count: usize,
    figures: &mut Figures,
) -> anyhow::Result<()> {
    ensure!(!commands.is_empty(), "no --runner was given");
    for command in commands {
        let program = Program { command: command.lines().map(str::to_owned).collect(), ..Program::default() };
        let (game, manifest) = played(umpire, modules, program.clone(), WARM_UP + count)?;
        figures.add(&format!("{}_bare_per_second", game.name), bare_rate(&program, &game, &manifest)?);
        let studio = Studio { connections: CONNECTIONS, ..Studio::serve(umpire, &[&game], ON_NODE, &[])? };
        add_rates(umpire, studio, &game, count, &game.name, figures)?;
    }
    Ok(())
}

fn played(
    umpire: &Umpire,
    modules: &Path,
    program: Program,
    count: usize,
) -> anyhow::Result<(Game, Manifest)> {
    let runners = Runners::with_program(umpire.command(&[]).get_program().into(), None)?;
    let module = Module::all_of(&runners, &program, 1)?.pop().context("the program has no game")?;
    let manifest = module.manifest().clone();
    let setup = Setup::from_fields(manifest.game.clone(), Default::default())?;
    let play = |number| {
        let seed = Seed::from_number(number);
        let replay = play_at_random(&module, &seed, &setup, Skill::Poor, 0)?;
        let key = std::array::from_fn(|word| u32::from_le_bytes(stream_key(&seed).0.as_chunks().0[word]));
        anyhow::Ok(Play {
            key,
            inputs: replay.inputs,
            score: replay.claim.context("no claim")?.score.try_into()?,
        })
    };
    let plays = (0..SEEDS).map(play).collect::<anyhow::Result<Vec<_>>>()?;
    let plays = plays.iter().cycle().take(count).cloned().collect();
    let game = Game { plays, seeds: SEEDS, program: Some(program), ..Game::played(modules, "tiles", 0)? };
    Ok((Game { name: manifest.game.to_string(), ..game }, manifest))
}

/// How many a second a process on each core plays, when its requests are all ready and nothing else runs.
fn bare_rate(program: &Program, game: &Game, manifest: &Manifest) -> anyhow::Result<f64> {
    let request = |Play { key, inputs, .. }: &Play| {
        let numbers = inputs.resolved(manifest).into_iter().flat_map(|input| {
            let count = manifest.verbs()[input.verb as usize].arguments.len();
            [&[0, input.at.into(), input.verb.into(), count as i64], &input.values[..count]].concat()
        });
        let steps = json!([{"create": [game.name, key]}, {"init": ["{}", null]}, {"play": Vec::from_iter(numbers)}, "outcome"]);
        format!("{steps}\n")
    };
    let requests: String = game.plays.iter().map(request).collect();
    thread::scope(|scope| {
        let one = || rate_of_one(program, &requests, &game.plays);
        let running = Vec::from_iter((0..thread::available_parallelism()?.get()).map(|_| scope.spawn(one)));
        running.into_iter().map(|runner| runner.join().ok().context("a thread panicked")?).sum()
    })
}

fn rate_of_one(Program { command, .. }: &Program, requests: &str, plays: &[Play]) -> anyhow::Result<f64> {
    let mut runner = Command::new(&command[0])
        .args(&command[1..])
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut input, output) = runner.stdin.take().zip(runner.stdout.take()).context("no pipe")?;
    let (answers, seconds) = thread::scope(|scope| {
        // If it can't be written to, its answers are too few.
        scope.spawn(move || input.write_all(requests.as_bytes()));
        let mut lines = BufReader::new(output).lines().skip(WARM_UP - 1);
        lines.next();
        let began = Instant::now();
        let answers: Result<Vec<_>, _> = lines.take(plays.len() - WARM_UP).collect();
        anyhow::Ok((answers?, began.elapsed().as_secs_f64()))
    })?;
    runner.wait()?;
    ensure!(answers.len() == plays.len() - WARM_UP, "the runner gave only {} answers", answers.len());
    for (play, answer) in plays[WARM_UP..].iter().zip(&answers) {
        let answer: Value = serde_json::from_str(answer)?;
        let outcome: Value = serde_json::from_str(answer["texts"][0].as_str().unwrap_or_default())?;
        ensure!(outcome["score"] == play.score, "the runner answered {answer}");
    }
    Ok(answers.len() as f64 / seconds)
}
