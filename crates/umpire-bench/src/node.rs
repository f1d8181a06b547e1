//! The programs of `clients/web/bench`: a bot, bare Node, and a server on Node and PostgreSQL.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use umpire_core::{InputLog, Seed, Stream};

use crate::{
    load::{self, Pace},
    postgres::with_postgres,
    process::output,
    studio::{CONNECTIONS, PLAYERS, WARM_UP},
};

/// An honest play, with a seed of its own.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Play {
    /// Of its stream.
    pub(crate) key: [u32; 8],
    pub(crate) inputs: InputLog,
    pub(crate) score: u32,
}

/// One of the example games, and some plays of it. Play number N has the seed `Seed::from_number(N % seeds)`.
pub(crate) struct Game {
    pub(crate) name: String,
    pub(crate) seeds: u64,
    /// If it has one, that has its rules, and not the module.
    pub(crate) program: Option<umpire_modules::Program>,
    pub(crate) module: PathBuf,
    pub(crate) plays: Vec<Play>,
    pub(crate) scripts: PathBuf,
    pub(crate) plays_file: tempfile::NamedTempFile,
}

impl Game {
    /// `modules` is the folder of the built examples.
    pub(crate) fn played(modules: &Path, name: &'static str, count: usize) -> anyhow::Result<Self> {
        let (module, scripts) = (modules.join(format!("{name}.js")), modules.join("../bench"));
        let key = |number| {
            let bytes = Stream::key(&Seed::from_number(number as u64), "rules/random");
            Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)))
        };
        let plays_file = tempfile::NamedTempFile::new()?;
        fs::write(&plays_file, serde_json::to_vec(&Vec::from_iter((0..count).map(key)))?)?;
        output(Command::new("node").arg(scripts.join("bot.js")).args([&module, plays_file.path()]))?;
        let plays = serde_json::from_slice(&fs::read(&plays_file)?)?;
        Ok(Self { name: name.to_owned(), seeds: u64::MAX, program: None, module, plays, scripts, plays_file })
    }

    /// A game whose plays have no inputs yet, because those depend on the service's replies.
    pub(crate) fn unplayed(modules: &Path, name: &'static str, count: usize) -> anyhow::Result<Self> {
        let plays = (0..count).map(|_| Play { key: [0; 8], inputs: InputLog::default(), score: 0 }).collect();
        Ok(Self { plays, ..Self::played(modules, name, 0)? })
    }

    /// How many a second warm Node plays with a process on each core, when it does nothing else.
    pub(crate) fn bare_rate(&self) -> anyhow::Result<f64> {
        let rate = || {
            let mut node = Command::new("node");
            node.arg(self.scripts.join("bare.js")).args([&self.module, self.plays_file.path()]);
            anyhow::Ok(output(node.arg(WARM_UP.to_string()))?.trim().parse::<f64>()?)
        };
        thread::scope(|scope| {
            let running =
                Vec::from_iter((0..thread::available_parallelism()?.get()).map(|_| scope.spawn(rate)));
            running.into_iter().map(|node| node.join().ok().context("a thread panicked")?).sum()
        })
    }

    /// How many a second are verified and paid by Node and PostgreSQL.
    pub(crate) fn baseline_rate(&self) -> anyhow::Result<f64> {
        let mut command = with_postgres();
        command.arg("node").args([&self.scripts.join("server.js"), &self.module]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut address = String::new();
        BufReader::new(server.stdout.take().context("no pipe")?).read_line(&mut address)?;
        let address = address.trim().parse().context("the baseline didn't start")?;
        let post = |path, body: Value| load::request(path, "", 0, body.to_string().as_bytes());
        let send = |requests| load::send(address, requests, CONNECTIONS, Pace::Flat);

        let start = |(number, play): (usize, &Play)| {
            post("POST /start", json!({"player": 1 + number % PLAYERS, "key": play.key}))
        };
        let tickets = send(self.plays.iter().enumerate().map(start).collect())?.bodies;
        let submit = |(play, ticket): (&Play, &Vec<u8>)| {
            post(
                "POST /replay",
                json!({"ticket": String::from_utf8_lossy(ticket), "inputs": play.inputs, "score": play.score}),
            )
        };
        let mut requests: Vec<_> = self.plays.iter().zip(&tickets).map(submit).collect();
        let timed = requests.split_off(WARM_UP);
        send(requests)?;
        let run = send(timed)?;
        for (play, body) in self.plays[WARM_UP..].iter().zip(&run.bodies) {
            let receipt: Value = serde_json::from_slice(body)?;
            ensure!(receipt["paid"] == play.score / 10, "the baseline answered {receipt}");
        }
        // It ends with its input.
        drop(server.stdin.take());
        server.wait()?;
        Ok(run.bodies.len() as f64 / run.seconds)
    }
}
