//! The players, their sessions and their replays.
//!
//! In a round every player starts one session. Four rounds make a day: two songs, a Bubble session and a Wind
//! Session each, so that every one is rewarded. Starts are written straight to the ledger, and are not timed.

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use umpire_api::{Role, Transfer};
use umpire_core::{
    Choice, Claim, Instant, NamedInput, Play as _, PlayerId, Replay, SealedTicket, Seed, SessionId, Setup,
    Status, Ticket,
};
use umpire_economy::{Command, Config, Event, Payment, Receipt, RequestKey, StartCommand, TransferKind};
use umpire_games::{
    bots::Skill,
    bubble::BubbleSetup,
    rhythm::{Pet, RhythmSetup, Song},
    wind::{MANIFEST, Wind, WindSetup},
};
use umpire_ledger::{Executed, Folder, Identity, Ledger, ShardFolder, Tuning};
use umpire_service::{ArchivePlace, KEYS_FILE, KeyFile, parts::Keys};

pub(crate) const PLAYERS: usize = 100_000;
/// One for each of the two cores that the baselines use.
pub(crate) const SHARDS: u16 = 2;
/// So many that a replay is seldom twice in one of the archive's blocks, where it would compress to nothing.
const SONGS: u64 = 16_384;
const BUBBLE_SESSIONS: u64 = 4_096;
const BUBBLE_LEVEL: u16 = 45;
pub(crate) const FIRST_DAY: Instant = 1_800_000_000_000 / DAY_MS * DAY_MS;
const DAY_MS: Instant = 86_400_000;
/// Longer than any of the replays takes to play.
const PLAY_MS: Instant = 30 * 60_000;
/// Shares no factor with the number of players, so stepping by it visits them all, out of order.
const STRIDE: usize = 61_813;

/// A session that has been started and played, and not yet submitted.
pub(crate) struct Play {
    pub(crate) player: usize,
    pub(crate) session: SessionId,
    pub(crate) ticket: SealedTicket,
    pub(crate) replay: Arc<Replay>,
    pub(crate) arrived_at: Instant,
}

impl Play {
    pub(crate) fn check(&self, receipt: &Receipt) -> anyhow::Result<()> {
        let claimed = self.replay.claim.as_ref().map(|claim| claim.score);
        let settled =
            (receipt.session, receipt.status, Some(receipt.outcome.score().into()), receipt.payment);
        ensure!(
            settled == (self.session, Status::Verified, claimed, Payment::Paid),
            "{} got {receipt:?}",
            self.session
        );
        Ok(())
    }
}

pub(crate) struct Workload {
    pub(crate) players: Vec<PlayerId>,
    pub(crate) identity: Identity,
    pub(crate) keys: Keys,
    key_file: KeyFile,
    folder: Folder,
    songs: Vec<Arc<Replay>>,
    bubbles: Vec<Arc<Replay>>,
    rounds: usize,
}

/// A shard that this process has open.
pub(crate) struct Open {
    pub(crate) ledger: Ledger,
    _folder: ShardFolder,
}

impl Open {
    pub(crate) fn shard(folder: &Folder, identity: &Identity, shard: u16) -> anyhow::Result<Self> {
        let folder =
            ArchivePlace::noted_in(folder)?.attach(folder, folder.lock_shard(shard)?, identity, shard);
        Ok(Self {
            ledger: Ledger::open(folder.open()?, identity, shard, Tuning::default())?,
            _folder: folder,
        })
    }

    /// Executes a command as a shard's writer does, committing first if the commit is full.
    pub(crate) fn execute(
        &mut self,
        player: &PlayerId,
        now: Instant,
        command: Command,
    ) -> anyhow::Result<Executed> {
        if !self.ledger.has_room(command.weight()) {
            self.ledger.commit()?;
            self.ledger.keep_up()?;
        }
        Ok(self.ledger.execute(player, now, now as u32, command)?)
    }

    /// Commits, and writes every projection.
    pub(crate) fn finish(&mut self) -> anyhow::Result<()> {
        self.ledger.commit()?;
        Ok(self.ledger.checkpoint()?)
    }

    /// Seals all that is committed, as a serving shard does by itself.
    pub(crate) fn seal(&mut self) -> anyhow::Result<()> {
        let mut compaction = self.ledger.compaction();
        compaction.seal(&mut |_| Ok(()))?;
        compaction.tidy(&mut |_| Ok(()))?;
        self.finish()
    }
}

impl Workload {
    /// Makes a sandbox ledger in `data`, whose players have every song and Bubble's level 45.
    pub(crate) fn create(data: &Path) -> anyhow::Result<Self> {
        let (folder, key_file) = (Folder::new(data), KeyFile::load_or_create(&data.join(KEYS_FILE), None)?);
        let identity = Identity { ledger: key_file.ledger(), shards: SHARDS, sandbox: true };
        folder.adopt(&identity, &Vec::from_iter(0..SHARDS))?;
        let play = |number, setup, skill| {
            umpire_games::bots::play(umpire_games::catalogue(), &Seed::from_number(number), &setup, skill, 0)
                .map(Arc::new)
        };
        let song = |number: u64| {
            let setup = RhythmSetup::new(Song::ALL[number as usize % 4], Pet::ALL[number as usize / 4 % 3]);
            play(number, Setup::from(setup), Skill::ALL[number as usize / 12 % 2])
        };
        let bubble = |number| play(number, Setup::from(BubbleSetup::new(BUBBLE_LEVEL)), Skill::Perfect);
        let workload = Self {
            players: (0..PLAYERS)
                .map(|number| format!("player-{number:06}").parse())
                .collect::<Result<_, _>>()?,
            identity,
            keys: (&key_file).into(),
            key_file,
            folder,
            songs: (0..SONGS).map(song).collect::<Result<_, _>>()?,
            bubbles: (0..BUBBLE_SESSIONS).map(bubble).collect::<Result<_, _>>()?,
            rounds: 0,
        };

        let mut open = workload.open()?;
        open.iter_mut().try_for_each(|shard| shard.ledger.configure(FIRST_DAY, &Config::default()))?;
        let (request_id, reason, stars) =
            ("import".to_owned(), "import".to_owned(), Some([(BUBBLE_LEVEL - 1, 1)].into()));
        let transfer = Transfer { request_id, reason, xp: Some(718), stars, ..Transfer::default() };
        for player in &workload.players {
            let grant = transfer.clone().into_command(TransferKind::Grant, "studio".to_owned());
            open[workload.shard_of(player)].execute(player, FIRST_DAY, grant)?;
        }
        open.iter_mut().try_for_each(Open::finish)?;
        Ok(workload)
    }

    /// Opens every shard.
    pub(crate) fn open(&self) -> anyhow::Result<Vec<Open>> {
        (0..self.identity.shards).map(|shard| Open::shard(&self.folder, &self.identity, shard)).collect()
    }

    pub(crate) fn shard_of(&self, player: &PlayerId) -> usize {
        self.identity.shard_of(player.slot()).into()
    }

    pub(crate) fn token(&self, player: usize) -> String {
        self.key_file.token(&self.players[player], Role::Player, Duration::from_secs(86_400))
    }

    pub(crate) fn backend_token(&self) -> anyhow::Result<String> {
        Ok(self.key_file.token(&"studio".parse()?, Role::Backend, Duration::from_secs(86_400)))
    }

    /// The players, in an order that has nothing to do with their ids and differs with `turn`.
    pub(crate) fn shuffled(turn: usize) -> impl Iterator<Item = usize> {
        (0..PLAYERS).map(move |index| (index * STRIDE + turn * 7_919) % PLAYERS)
    }

    /// Starts `rounds` more sessions for every player, and plays them.
    pub(crate) fn start(&mut self, open: &mut [Open], rounds: usize) -> anyhow::Result<Vec<Play>> {
        let mut plays = Vec::with_capacity(rounds * PLAYERS);
        for round in self.rounds..self.rounds + rounds {
            let opens_at = FIRST_DAY + (round / 4) as Instant * DAY_MS + (round % 4) as Instant * DAY_MS / 4;
            for (index, player) in Self::shuffled(round).enumerate() {
                let shard = &mut open[self.shard_of(&self.players[player])];
                plays.push(self.start_one(shard, player, round, opens_at + 100 * index as Instant)?);
            }
        }
        self.rounds += rounds;
        open.iter_mut().try_for_each(Open::finish)?;
        open.iter_mut().try_for_each(Open::seal)?;
        Ok(plays)
    }

    fn start_one(&self, open: &mut Open, player: usize, round: usize, now: Instant) -> anyhow::Result<Play> {
        let (id, pick) = (&self.players[player], player / 4 + 31 * round);
        let played = match (player + round) % 4 {
            0 | 1 => Some(self.songs[pick % self.songs.len()].clone()),
            2 => Some(self.bubbles[pick % self.bubbles.len()].clone()),
            _ => None,
        };
        let (seed, setup) = match &played {
            Some(replay) => (replay.seed, replay.setup.clone()),
            None => (Seed::from_number(now as u64), Setup::from(WindSetup::new("starter"))),
        };
        let (request, ticket_key) = (RequestKey::new(&round.to_string(), &seed)?, self.key_file.active());
        let command = StartCommand {
            challenge: None,
            request,
            rules: 1,
            setup,
            seed,
            ticket_key,
            client: Some("bench-1.0".to_owned()),
            opening: Default::default(),
        };
        let started =
            open.execute(id, now, Command::Start(command))?.records.pop().map(|record| record.event);
        let Some(Event::Started(start)) = started else { anyhow::bail!("the start was taken for a repeat") };

        let (ledger, session, expires_at) = (self.identity.ledger, start.session, start.expires_at);
        let key = self.keys.ticket_key(ticket_key).context("no key")?;
        let ticket = key.seal(&Ticket {
            ledger,
            rules: 1,
            session,
            player: id.clone(),
            setup: start.setup.clone(),
            seed,
            started_at: now,
            expires_at,
        });
        let replay = match played {
            Some(replay) => replay,
            None => {
                let (replay, choices) = wind(key.hidden_seed(&ticket), start.setup);
                open.execute(id, now, Command::Move { session, played: choices.len() as u8, choices })?;
                Arc::new(replay)
            }
        };
        Ok(Play { player, session, ticket, replay, arrived_at: now + PLAY_MS })
    }
}

/// Winds steadily three times and then pushes, up to a slip.
fn wind(hidden_seed: Seed, setup: Setup) -> (Replay, Vec<Choice>) {
    let mut game = Wind::new(&hidden_seed);
    let plan = [Choice::Steady, Choice::Steady, Choice::Steady, Choice::Push, Choice::Push];
    let moves =
        (1..).zip(plan).map(|(round, choice)| (NamedInput::new(1_500 * round, choice.name(), []), choice));
    let is_taken =
        |(named, _): &(NamedInput, _)| MANIFEST.resolve(named).and_then(|input| game.apply(&input)).is_ok();
    let (inputs, choices): (Vec<_>, _) = moves.take_while(is_taken).unzip();
    let mut replay = Replay::new(hidden_seed, setup, inputs.into_iter().collect());
    replay.claim = Some(Claim::new(game.score()));
    (replay, choices)
}
