//! A game client, played by a bot.

use anyhow::Context;
use umpire_api::{
    AnyMove, AnyMoveAnswer, CallError, Client, DryRun, MoveRequest, Role, StartAnswer, StartRequest, Transfer,
};
use umpire_core::{Choice, Claim, NamedInput, PlayerId, Ruleset, Seed, Setup, Submission};
use umpire_economy::{Goods, PlayerAnswer};
use umpire_games::{bots::Skill, rhythm::RhythmSetup, wind::WindSetup};
use umpire_modules::Module;

use super::Answer;
use crate::{embedded::Embedded, module_files};

/// Noon on a day, so that the demo never runs over midnight.
pub(super) const NOON: i64 = 1_800_014_400_000;

pub(super) struct Gamer {
    pub(super) id: PlayerId,
    client: Client,
    /// The build that it says it is.
    pub(super) build: &'static str,
    /// The seed and request id of its last start.
    pub(super) starts: u64,
}

impl Gamer {
    pub(super) fn new(service: &Embedded, id: &str) -> anyhow::Result<Self> {
        let id = id.parse()?;
        let mut client = service.client(&id, Role::Player);
        client.now = Some(NOON);
        Ok(Self { id, client, build: "demo", starts: 0 })
    }

    /// Has the studio's backend bring in progress made elsewhere.
    pub(super) fn import(&self, service: &Embedded, xp: u32, completions: u32) -> anyhow::Result<()> {
        let mut backend = service.client(&"studio".parse()?, Role::Backend);
        backend.now = self.client.now;
        let goods = Goods { xp: Some(xp.into()), completions: Some(completions.into()), ..Goods::default() };
        let grant = Transfer::new("import".to_owned(), "earned elsewhere".to_owned(), goods);
        backend.grant(&self.id, &DryRun::default(), &grant).map(drop)
    }

    pub(super) fn set_clock(&mut self, now: i64) {
        self.client.now = Some(now);
    }

    pub(super) fn wait(&mut self, ms: u32) {
        self.client.now = self.client.now.map(|now| now + i64::from(ms));
    }

    fn start(&mut self, setup: &Setup) -> anyhow::Result<StartAnswer> {
        self.starts += 1;
        let request = StartRequest::new(self.starts.to_string(), setup, self.build);
        self.client.start(&StartRequest { seed: Some(Seed::from_number(self.starts)), ..request })
    }

    /// Starts Rhythm or Bubble and plays it, without letting the time pass.
    pub(super) fn play_instantly(&mut self, setup: &Setup, skill: Skill) -> anyhow::Result<Submission> {
        let start = self.start(setup)?;
        let replay = umpire_games::bots::play(
            umpire_games::catalogue(),
            &start.seed.context("the start has no seed")?,
            &start.setup,
            skill,
            0,
        )?;
        Ok(Submission { ticket: start.ticket, inputs: replay.inputs, claim: replay.claim })
    }

    pub(super) fn play(&mut self, setup: &Setup, skill: Skill) -> anyhow::Result<Submission> {
        let submission = self.play_instantly(setup, skill)?;
        self.wait(submission.inputs.named().last().map_or(0, |last| last.at) + 4_000);
        Ok(submission)
    }

    /// Hits every note of a song dead on, as only a program does.
    pub(super) fn autoplay(&mut self, song: RhythmSetup) -> anyhow::Result<Submission> {
        let start = self.start(&song.into())?;
        let seed = start.seed.context("the start has no seed")?;
        let replay = umpire_games::rhythm::from_timing(&seed, song, |_, _| Some((0, 90)));
        self.wait(120_000);
        Ok(Submission { ticket: start.ticket, inputs: replay.inputs, claim: replay.claim })
    }

    /// Plays a module's game at random, and sends it with a claim that is this much too high.
    pub(super) fn play_own_game(
        &mut self,
        module: &Module,
        skill: Skill,
        boast: i64,
    ) -> anyhow::Result<Answer> {
        let start = self.start(&module_files::setup(&module.manifest().game, "{}")?)?;
        let seed = start.seed.context("the start has no seed")?;
        let mut replay = umpire_games::bots::play_at_random(module, &seed, &start.setup, skill, 0)?;
        replay.claim.iter_mut().for_each(|claim| claim.score += boast);
        self.wait(replay.inputs.named().last().map_or(0, |last| last.at));
        self.submit(&Submission { ticket: start.ticket, inputs: replay.inputs, claim: replay.claim })
    }

    /// Plays Wind up to a slip, learning each roll only by committing to it. With `commit` false it asks for none,
    /// and claims that every push worked.
    pub(super) fn wind(&mut self, plan: [Choice; 5], commit: bool) -> anyhow::Result<Submission> {
        let start = self.start(&Setup::from(WindSetup::new("starter")))?;
        let (mut inputs, mut tension) = (Vec::new(), 0);
        for (round, choice) in (1..).zip(plan) {
            self.wait(2_000);
            inputs.push(NamedInput::new(2_000 * round, choice.name(), []));
            if choice == Choice::Push && commit {
                let choices = MoveRequest { choices: plan[..inputs.len()].to_vec() };
                let answer = self.client.r#move(&start.session, &AnyMove::Wind(choices))?;
                if matches!(answer, AnyMoveAnswer::Wind(wind) if wind.slipped) {
                    break;
                }
            }
            tension += if choice == Choice::Push { 2 } else { 1 };
        }
        Ok(Submission {
            ticket: start.ticket,
            inputs: inputs.into_iter().collect(),
            claim: Some(Claim::new(tension)),
        })
    }

    pub(super) fn submit(&self, submission: &Submission) -> anyhow::Result<Answer> {
        match self.client.settle(submission) {
            Ok(receipt) => Ok(Answer::Receipt(Box::new(receipt))),
            Err(error) => error.downcast().map(|CallError { code, detail }| Answer::Refusal { code, detail }),
        }
    }

    pub(super) fn standing(&self) -> anyhow::Result<PlayerAnswer> {
        self.client.me()
    }
}
