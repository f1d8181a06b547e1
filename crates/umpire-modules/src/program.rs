//! A game of a studio's program, as a module. What is published in place of a file is a record of its build.

use serde::{Deserialize, Serialize};
use umpire_core::{Replay, Ruleset};

use crate::{
    BadModule, Module, ModulePlay, Program, Runners,
    fault::Fault,
    module::manifest_in,
    protocol::Step,
    run::{Deal, Next, Run},
    runner::{Build, Sample, Venue},
};

/// The first line of a record. The rest is JSON.
const MARK: &str = "umpire-program 1\n";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) build: Build,
    /// As the program wrote it. With this, a process that lacks the build still knows the game.
    pub(crate) manifest: String,
}

impl Record {
    /// None if the file is of another kind.
    pub(crate) fn read(file: &[u8]) -> Option<Result<Self, BadModule>> {
        let read = serde_json::from_slice(file.strip_prefix(MARK.as_bytes())?);
        Some(read.map_err(|error| BadModule(format!("its record of a build is damaged: {error}"))))
    }

    fn file(&self) -> Vec<u8> {
        format!("{MARK}{}", serde_json::json!(self)).into_bytes()
    }
}

impl Module {
    /// Starts a program, and gives each game that it announces. `rules` is the version that they are to be.
    pub fn all_of(runners: &Runners, program: &Program, rules: u32) -> Result<Vec<Self>, BadModule> {
        let load = || {
            let (mut lease, announcement) =
                runners.add_program(program).start(&runners.new_pool(), Venue::Fresh)?;
            let load_game = |game: String| {
                let manifest = manifest_in(&mut lease, &game, None).map_err(|fault| fault.to_string())?;
                let build = Build { game, hash: announcement.build.clone(), samples: Vec::new() };
                Self::load(runners, &Record { build, manifest }.file(), rules).map_err(|bad| bad.0)
            };
            announcement.games.iter().cloned().map(load_game).collect::<Result<_, String>>()
        };
        load().map_err(|problem| BadModule(format!("{program}: {problem}")))
    }

    /// The build that plays it, if it is a program's.
    pub fn build(&self) -> Option<&str> {
        Some(&self.rules.record.as_ref()?.build.hash)
    }

    /// The file to publish for a program's game, with these plays as its samples.
    pub fn record(&self, plays: &[Replay]) -> Result<Vec<u8>, BadModule> {
        let mut record = self.rules.record.clone().ok_or(BadModule("it is no program".to_owned()))?;
        let samples: Result<_, Fault> = plays.iter().map(|replay| self.sample(replay)).collect();
        record.build.samples = samples.map_err(|fault| BadModule(format!("in a random play, {fault}")))?;
        Ok(record.file())
    }

    fn sample(&self, replay: &Replay) -> Result<Sample, Fault> {
        let deal = self.deal_of(&replay.seed, &replay.setup);
        let inputs = replay.inputs.resolved(self.manifest());
        let (play, _) = ModulePlay::whole(Run::new(deal.clone(), Venue::Warm, self.limit), &inputs)
            .map_err(|refused| Fault::Rules(refused.0))?;
        let (replies, until_tick) = play.into_replies_and_ticks()?;
        let next =
            Next { inputs: &inputs, until_tick, looks: &[Step::Outcome, Step::State], ..Next::default() };
        let plan = Run::new(Deal { replies, ..deal }, Venue::Warm, self.limit).plan(&self.rules, &next);
        let request = String::from_utf8_lossy(&plan.request.line()).into_owned();
        let take = |venue| Sample::take(&mut self.rules.pool.lease(venue)?, request.clone());
        let sample = take(Venue::Warm)?;
        if sample != take(Venue::Fresh)? {
            let words =
                "the game comes out differently in another process. `umpire game check --runner` says where";
            return Err(Fault::Rules(words.to_owned()));
        }
        Ok(sample)
    }
}
