//! `umpire game check`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::ensure;
use serde::Serialize;
use umpire_core::{
    GameId, Input, JsonText, KnownPlayer, Online, Outcome, Play, Refusal, Replay, Ruleset, Seed,
    SessionContext, Setup,
    names::same_name,
    verdict_on,
    words::{count, listed},
};
use umpire_economy::config::ReviewRules;
use umpire_games::bots::play_at_random_while;
use umpire_modules::{Ending, Module, Program};
use umpire_service::Settings;

use super::repeats::Repeats;
use crate::{
    exit::Exit,
    module_files,
    terminal::{self, safe},
};

/// A module that runs away takes seconds over each play.
const MOST_PROBLEMS: usize = 3;
const TELL_EVERY: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The module's file. With --runner it is the game's name, if the program has several
    #[arg(required_unless_present = "runner")]
    module: Option<PathBuf>,
    /// Check the rules in this program. It is one argument, which is split into words as a shell would
    #[arg(long, value_name = "COMMAND", value_parser = module_files::program)]
    runner: Option<Program>,
    /// How many games to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    plays: u64,
    /// Stop after about this long, even if fewer games have been played
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// The setup to play with
    #[arg(long, value_name = "JSON", default_value = "{}")]
    setup: String,
    /// The save to begin with, for a setup that a new player may not play
    #[arg(long, value_name = "JSON", default_value = "{}")]
    save: String,
    /// Also check that this config's reward rules name facts that the game gives
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Default, Serialize)]
struct Report {
    #[serde(skip)]
    first_save: JsonText,
    #[serde(skip)]
    save: JsonText,
    /// The one that gives other commands these rules.
    #[serde(skip)]
    option: &'static str,
    plays: u64,
    inputs: usize,
    /// Apart from `score`.
    facts: BTreeSet<String>,
    best_score: u32,
    engine: String,
    /// Of the processor time that one replay may take.
    most_work_percent: f64,
    mean_ms: f64,
    /// The game time of all the plays.
    played_ms: u64,
    /// What a minute of game time costs.
    ms_per_minute: f64,
    /// Whether `--seconds` ended the check.
    out_of_time: bool,
    /// What an honest play raises because of the rules' own `timing`, and whether the config holds its reward.
    signals: BTreeMap<String, bool>,
    /// What becomes of the longest play if its inputs all come at once: `refused`, `held` or `paid`.
    without_thinking: Option<&'static str>,
    #[serde(skip)]
    most_inputs: usize,
    #[serde(skip)]
    review: ReviewRules,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Problem {
    /// `fault`, `nondeterminism`, `config`, or the function of the rules that failed.
    kind: &'static str,
    detail: String,
    /// With it, `umpire bot --skill poor` plays the same game.
    seed: Option<Seed>,
}

/// The check's time limit, and its reports of progress.
struct Timer {
    began: Instant,
    limit: Duration,
    told_at: Duration,
}

impl Timer {
    fn left(&self) -> Duration {
        self.limit.saturating_sub(self.began.elapsed())
    }

    fn tell(&mut self, plays: u64) {
        let elapsed = self.began.elapsed();
        if elapsed >= self.told_at + TELL_EVERY {
            self.told_at = elapsed;
            terminal::warn(format!(
                "At play {plays}, after {} s of {}.",
                elapsed.as_secs(),
                self.limit.as_secs()
            ));
        }
    }
}

impl Arguments {
    fn load(&self) -> anyhow::Result<Module> {
        let named = self.module.clone().unwrap_or_default();
        let Some(program) = &self.runner else { return module_files::load(&named) };
        let mut games = module_files::games_of(program)?;
        let names = listed(games.iter().map(|module| module.manifest().game.to_string()), "none");
        games.retain(|module| {
            self.module.is_none() || same_name(&named.to_string_lossy(), module.manifest().game.name())
        });
        ensure!(games.len() == 1, "name one of the games that {program} has: {names}");
        Ok(games.remove(0))
    }
}

pub(super) fn run(arguments: &Arguments, json: bool) -> anyhow::Result<Exit> {
    let config = arguments.config.as_deref().map(Settings::load).transpose()?.map(|(settings, _)| settings);
    let runners = module_files::runners(config.as_ref().and_then(|settings| settings.rules.engine))?;
    let module = arguments.load()?;
    let game = &module.manifest().game;
    let seconds = config.as_ref().and_then(|settings| settings.economy.games.get(game)?.seconds);
    let module = module.with_seconds(seconds);
    let setup = module_files::setup(game, &arguments.setup)?;
    let save =
        JsonText::save(&umpire_core::json::read(arguments.save.as_bytes())?).map_err(anyhow::Error::msg)?;
    let mut report = Report {
        first_save: save.clone(),
        save,
        engine: match module.build() {
            Some(build) => format!("its own program, build {build:.16}"),
            None => runners.engine().map_err(anyhow::Error::msg)?.0.to_string(),
        },
        review: config.as_ref().map(|settings| settings.economy.review.clone()).unwrap_or_default(),
        option: if arguments.runner.is_some() { "--runner" } else { "--module" },
        ..Report::default()
    };
    let limit = Duration::from_secs(arguments.seconds.into());
    let mut timer = Timer { began: Instant::now(), limit, told_at: Duration::ZERO };
    while report.plays < arguments.plays && report.problems.len() < MOST_PROBLEMS && !report.out_of_time {
        report.add_play(&module, &setup, &mut timer)?;
    }
    if let Some(settings) = config {
        let prices = settings.economy.games.get(game).into_iter().flat_map(|rules| rules.prices.keys());
        for verb in module.manifest().verbs().iter().filter(|verb| verb.online == Some(Online::Priced)) {
            if !prices.clone().any(|name| same_name(&verb.name, name)) {
                let detail = format!(
                    "games.{game}.prices: `{}` is online and has no price, so it is always refused",
                    verb.name
                );
                report.problems.push(Problem { kind: "config", detail, seed: None });
            }
        }
        let facts: Vec<_> = report.facts.iter().cloned().collect();
        for (key, problem) in settings.economy.unknown_facts(game, &facts) {
            report.problems.push(Problem { kind: "config", detail: format!("{key}: {problem}"), seed: None });
        }
    }
    if json {
        terminal::print_json(&report)?;
    } else {
        report.lines(game).iter().map(safe).try_for_each(terminal::print)?;
    }
    Ok(if report.problems.is_empty() { Exit::Fine } else { Exit::Failed })
}

impl Report {
    fn add_play(&mut self, module: &Module, setup: &Setup, timer: &mut Timer) -> Result<(), Refusal> {
        self.plays += 1;
        // `settle` meets the saves that it writes. `init` is always given the first, since a later one may refuse the setup.
        let player = KnownPlayer { save: self.first_save.clone(), ..KnownPlayer::default() };
        let session =
            SessionContext { player: Some(player), save: Some(self.save.clone()), ..Default::default() };
        let module = &module.for_session(session);
        let seed = Seed::from_number(self.plays);
        // The game is then played four times more, and all but one of those are quicker than the bot.
        let bot_stops_at = Instant::now() + timer.left() / 3;
        let replay = play_at_random_while(module, &seed, setup, || {
            timer.tell(self.plays);
            self.out_of_time = Instant::now() > bot_stops_at;
            !self.out_of_time
        })?;
        self.out_of_time |= timer.left().is_zero();
        self.inputs += replay.inputs.named().len();

        let began = Instant::now();
        let mut play = module.begin(&seed, setup)?;
        let inputs = &replay.inputs.resolved(module.manifest());
        let refused = play.apply_each(inputs).err();
        let outcome = play.finish();
        let took_ms = began.elapsed().as_secs_f64() * 1e3;
        self.mean_ms += (took_ms - self.mean_ms) / self.plays as f64;
        let (taken, allowed) = play.time_taken_and_allowed();
        self.most_work_percent = self.most_work_percent.max(100.0 * taken.div_duration_f64(allowed));
        self.played_ms += u64::from(play.played_ms());
        self.ms_per_minute = self.mean_ms * self.plays as f64 * 60_000.0 / self.played_ms.max(1) as f64;
        self.best_score = self.best_score.max(outcome.score());
        self.facts.extend(outcome.others().map(|(name, _)| name.to_owned()));

        let result = (outcome.clone(), play.state_hash());
        let (fault, of_timing) = (play.fault(), play.timing().err());
        self.signals.extend(
            play.signals().iter().map(|signal| (signal.name.to_string(), self.review.holds(signal.name))),
        );
        drop(play);
        // Where time moves the game, inputs at other times are another play.
        if inputs.len() > self.most_inputs && fault.is_none() && module.manifest().tick_us.is_none() {
            self.most_inputs = inputs.len();
            self.without_thinking = Some(self.without_thinking(module, &replay, inputs)?);
        }
        let problem = match (fault, refused) {
            (Some(fault), _) => Some(("fault", fault)),
            (None, Some(refused)) => {
                Some(("nondeterminism", format!("input {} was taken once, and refused once", refused.index)))
            }
            (None, None) => Repeats { module, replay: &replay, inputs, result }
                .problem()?
                .or_else(|| of_timing.map(|problem| ("timing", problem))),
        };
        let problem = problem
            .or_else(|| self.settle(module, &replay, &outcome).err().map(|fault| ("settle", fault.detail)));
        self.problems.extend(problem.map(|(kind, detail)| Problem { kind, detail, seed: Some(seed) }));
        Ok(())
    }

    fn without_thinking(
        &self,
        module: &Module,
        replay: &Replay,
        inputs: &[Input],
    ) -> Result<&'static str, Refusal> {
        let at_once = Vec::from_iter(inputs.iter().map(|input| Input { at: 0, ..*input }));
        let replay = Replay { inputs: module.manifest().log(&at_once), ..replay.clone() };
        let verdict = verdict_on(module, &replay, replay.play_for_verdict(module)?)?;
        Ok(match verdict.reason {
            Some(_) => "refused",
            None if verdict.signals.iter().any(|signal| self.review.holds(signal.name)) => "held",
            None => "paid",
        })
    }

    fn settle(&mut self, module: &Module, replay: &Replay, outcome: &Outcome) -> Result<(), Refusal> {
        if module.settles() {
            let ending = Ending { outcome: outcome.clone(), rewarded: true };
            let settled;
            (settled, self.save) = module.settle_now(&replay.seed, &replay.setup, &ending)?;
            self.facts.extend(settled.others().map(|(name, _)| name.to_owned()));
        }
        Ok(())
    }

    fn lines(&self, game: &GameId) -> Vec<String> {
        let played = count(self.plays, "random play");
        let mut lines = vec![
            format!("{game}: {played}, with {} in all", count(self.inputs as u64, "input")),
            format!("  facts  {}", listed(["score".to_owned()].into_iter().chain(self.facts.clone()), "")),
            format!("  score  {} at best", self.best_score),
            format!(
                "  cost   {:.2} ms a replay, {:.2} ms for a minute of play, and at most {:.2}% of the time allowed",
                self.mean_ms, self.ms_per_minute, self.most_work_percent
            ),
            format!("  engine {}", self.engine),
        ];
        lines.extend(self.without_thinking.map(|fate| {
            let advice = if fate == "paid" {
                ". If speed matters, have `check` refuse an input that comes too soon"
            } else {
                ""
            };
            format!(
                "  speed  {} made in no time would be {fate}{advice}",
                count(self.most_inputs as u64, "input")
            )
        }));
        for (signal, &is_held) in &self.signals {
            let fate = if is_held { "held" } else { "queued for review" };
            lines.push(format!("  timing uneven play raises {signal} by the rules' own `timing`, so honest players' rewards would be {fate}"));
        }
        if self.out_of_time {
            lines.push("It stopped there for lack of time: --seconds gives it more.".to_owned());
        }
        for Problem { kind, detail, seed } in &self.problems {
            lines.push(format!("{kind}: {detail}"));
            lines.extend(seed.map(|seed| {
                format!("  to see it: umpire bot --skill poor --seed {seed} {} ...", self.option)
            }));
        }
        lines.extend(
            self.problems.is_empty().then(|| "No fault, and every play came out the same twice.".to_owned()),
        );
        lines
    }
}
