//! The studio's own programs, which have their rules compiled in. Each version of a game is played by one build.

use std::{
    collections::BTreeMap,
    fmt,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::MISSING_BUILD;

use super::{Lease, Pool, Venue, launch, lock};
use crate::{
    fault::{Fault, excerpt},
    protocol::{Answer, Request, Step},
};

const MOST_BUILD_BYTES: usize = 128;
/// A program that wasn't the one wanted is started again after this long, as a deploy may have replaced its files.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(4);

/// A program of the studio's that speaks the runner protocol.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Program {
    /// The program and its arguments. It is run in the config file's folder, and not through a shell.
    #[schemars(length(min = 1))]
    pub command: Vec<String>,
    /// Its whole environment.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// Where it is run. If this is empty, that is the present folder.
    #[serde(skip)]
    pub folder: PathBuf,
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}`", self.command.join(" "))
    }
}

/// What a program says that it is.
#[derive(Clone, Deserialize)]
pub(crate) struct Announcement {
    pub(crate) games: Vec<String>,
    pub(crate) build: String,
}

/// Which program may play a version of a game.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Build {
    pub(crate) game: String,
    /// As the program announces it.
    pub(crate) hash: String,
    /// The same files can play differently on another runtime or processor, and these show that.
    pub(crate) samples: Vec<Sample>,
}

/// A whole play, and what it came to when it was published.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sample {
    request: String,
    /// A hash, as a state may be large.
    answer: String,
}

impl Sample {
    pub(crate) fn take(lease: &mut Lease, request: String) -> Result<Self, Fault> {
        let Answer { steps, inputs, ticks, over, texts, .. } = lease.prepare(request.as_bytes())?;
        let result = serde_json::json!([steps, inputs, ticks, over, texts]).to_string();
        Ok(Self { request, answer: blake3::hash(result.as_bytes()).to_hex().to_string() })
    }
}

/// A program that this process may start.
pub(crate) struct Listed {
    pub(crate) program: Program,
    /// What it said when it was last started, or why it said nothing.
    heard: Mutex<Option<(Instant, Result<Announcement, String>)>>,
}

impl Listed {
    pub(super) fn new(program: Program) -> Self {
        Self { program, heard: Mutex::default() }
    }

    /// Starts it. Every process is asked what it is, as the files may have changed since the last.
    pub(crate) fn start(&self, pool: &Arc<Pool>, venue: Venue) -> Result<(Lease, Announcement), String> {
        let start = || {
            let command = launch::program_command(&pool.supervisor.umpire, &self.program)?;
            let mut lease = pool.start(command, venue)?;
            announcement(&mut lease).map(|announcement| (lease, announcement))
        };
        let started = start();
        let heard = started.as_ref().map(|(_, announcement)| announcement.clone()).map_err(String::clone);
        *lock(&self.heard) = Some((Instant::now(), heard));
        started
    }

    fn last_had(&self, build: &Build) -> bool {
        matches!(&*lock(&self.heard), Some((_, Ok(announced))) if announced.mismatch(build).is_none())
    }

    /// Why it can't play a build, if that was found out a moment ago.
    fn recent_mismatch(&self, build: &Build) -> Option<String> {
        let heard = lock(&self.heard);
        let (_, announced) = heard.as_ref().filter(|(at, _)| at.elapsed() < ASK_AGAIN_AFTER)?;
        announced.as_ref().map_or_else(|problem| Some(problem.clone()), |announced| announced.mismatch(build))
    }
}

impl Announcement {
    fn mismatch(&self, build: &Build) -> Option<String> {
        if !self.games.contains(&build.game) {
            return Some("it has other games".to_owned());
        }
        (self.build != build.hash).then(|| format!("it is build {:.16}", self.build))
    }
}

fn announcement(lease: &mut Lease) -> Result<Announcement, String> {
    let mut request = Request::new();
    request.push(&Step::Announce);
    let Answer { mut texts, fault, .. } =
        lease.prepare(&request.line()).map_err(|fault| fault.to_string())?;
    let text = texts.pop().or(fault).unwrap_or_default();
    let is_build = |build: &str| {
        (1..=MOST_BUILD_BYTES).contains(&build.len()) && build.bytes().all(|byte| byte.is_ascii_graphic())
    };
    serde_json::from_str(&text).ok().filter(|said: &Announcement| is_build(&said.build)).ok_or_else(|| {
        format!("it didn't announce its games and a build of 1 to 128 characters, but {:?}", excerpt(&text))
    })
}

/// The build that a pool plays, and what each program made of its samples.
pub(super) struct Wanted {
    build: Build,
    trials: Mutex<Vec<Trial>>,
}

struct Trial {
    program: Program,
    at: Instant,
    result: Result<(), String>,
}

impl Wanted {
    pub(super) fn new(build: Build) -> Self {
        Self { build, trials: Mutex::default() }
    }

    /// Starts a program that has this build. No other may stand in for it.
    pub(super) fn start(&self, pool: &Arc<Pool>, venue: Venue) -> Result<Lease, Fault> {
        let mut programs = pool.supervisor.programs();
        programs.sort_by_cached_key(|listed| !listed.last_had(&self.build));
        let mut problems = Vec::new();
        for listed in programs {
            match self.start_one(&listed, pool, venue) {
                Ok(lease) => return Ok(lease),
                Err(problem) => problems.push(format!("{}: {problem}", listed.program)),
            }
        }
        if problems.is_empty() {
            problems.push("no program is named by [[runners]] or --runner".to_owned());
        }
        let Build { game, hash, .. } = &self.build;
        Err(Fault::Unavailable(format!("{MISSING_BUILD} {hash:.16} of {game} ({})", problems.join("; "))))
    }

    fn start_one(&self, listed: &Listed, pool: &Arc<Pool>, venue: Venue) -> Result<Lease, String> {
        let earlier = self.earlier_trial(&listed.program);
        if let Some(problem) = listed.recent_mismatch(&self.build).or_else(|| earlier.clone()?.err()) {
            return Err(problem);
        }
        let (mut lease, announcement) = listed.start(pool, venue)?;
        announcement.mismatch(&self.build).map_or(Ok(()), Err)?;
        if earlier.is_none() {
            let result = self.play_samples(&mut lease);
            let mut trials = lock(&self.trials);
            trials.retain(|trial| trial.program != listed.program);
            trials.push(Trial {
                program: listed.program.clone(),
                at: Instant::now(),
                result: result.clone(),
            });
            result?;
        }
        Ok(lease)
    }

    /// A program that has passed is trusted for as long as it has this build.
    fn earlier_trial(&self, program: &Program) -> Option<Result<(), String>> {
        let stands = |trial: &&Trial| trial.result.is_ok() || trial.at.elapsed() < ASK_AGAIN_AFTER;
        let trials = lock(&self.trials);
        trials.iter().find(|trial| trial.program == *program).filter(stands).map(|trial| trial.result.clone())
    }

    fn play_samples(&self, lease: &mut Lease) -> Result<(), String> {
        for (number, sample) in (1..).zip(&self.build.samples) {
            if Sample::take(lease, sample.request.clone()).map_err(|fault| fault.to_string())? != *sample {
                return Err(format!(
                    "it has that build, but plays sample {number} unlike when it was published"
                ));
            }
        }
        Ok(())
    }
}
