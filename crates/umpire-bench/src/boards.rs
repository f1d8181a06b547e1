//! A board of a million players: its ranks beside Redis's, its memory, its start, and what boards cost a settlement.

use std::{
    net::SocketAddr,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use rayon::prelude::*;
use serde_json::json;
use umpire_api::{BoardPage, Role};
use umpire_core::{InputLog, PlayerId, Seed, Setup, Verdict};
use umpire_economy::{Command, RequestKey, Settle, StartCommand, events::Note};
use umpire_games::rhythm::{Pet, RhythmSetup, Song};
use umpire_ledger::{Folder, Identity};
use umpire_service::{KEYS_FILE, KeyFile, Settings};

use crate::{
    figures::{Figures, median},
    load::{self, Pace},
    process::{self, Running, Umpire},
    redis::Redis,
    songs::{Client, Songs},
    workload::{FIRST_DAY, Open},
};

const SHARDS: u16 = 4;
const CONNECTIONS: usize = 64;
const QUERIES: usize = 300_000;
const ARRIVING_PER_SECOND: f64 = 1_000.0;
const WEEKLY: &str =
    "boards.weekly = { game = 'rhythm', rank_by = ['score', 'max_combo'], period = 'week' }\n";
const TWO_MORE: &str = "boards.daily = { game = 'rhythm', rank_by = ['score'], period = 'day', keep = 'sum' }
boards.ever = { game = 'rhythm', rank_by = ['max_combo', 'score'], period = 'ever' }\n";
/// Above any real song's score, so that the plays which arrive change no rank that is checked.
const LEAST_SCORE: usize = 1_000_000;

/// Each of `count` players has another score. The step shares no factor with the count.
fn place(player: usize, count: usize) -> usize {
    player * 61_813 % count
}

fn id(player: usize) -> String {
    format!("ranked-{player:07}")
}

pub(crate) fn measure(
    umpire: &Umpire,
    redis: &Path,
    count: usize,
    figures: &mut Figures,
) -> anyhow::Result<()> {
    let twin = umpire.scratch()?;
    Songs::with_pool(twin.path(), Client::Npm, "", 1)?;
    fill(twin.path(), count)?;
    let began = Instant::now();
    let (service, _) = serve(umpire, twin.path())?;
    figures.add("no_board_start_seconds", began.elapsed().as_secs_f64());
    let without = settled_mib(&service)?;
    service.stop()?;
    drop(twin);

    let data = umpire.scratch()?;
    let songs = Songs::new(data.path(), Client::Npm, WEEKLY)?;
    fill(data.path(), count)?;
    let asker = |query: usize| query * 7_919 % count;
    let request = |query| {
        let token = songs.token(&id(asker(query)), Role::Player)?;
        Ok(load::request("GET /v1/boards/weekly?around=me&limit=11", &token, FIRST_DAY + 60_000, b""))
    };
    let requests = (0..QUERIES).map(request).collect::<anyhow::Result<Vec<_>>>()?;
    let check = |(query, body): (usize, &Vec<u8>)| {
        let BoardPage { items, me, .. } = serde_json::from_slice(body)?;
        let rank = (count - place(asker(query), count)) as u64;
        let is_right = me.is_some_and(|me| me.rank == rank) && items.iter().any(|entry| entry.rank == rank);
        ensure!(is_right && items.len() == 11, "query {query} got a wrong page");
        anyhow::Ok(())
    };
    let began = Instant::now();
    let (service, address) = serve(umpire, data.path())?;
    let ready = began.elapsed();
    check((0, &load::send(address, requests[..1].to_vec(), 1, Pace::Flat)?.bodies[0]))?;
    figures.add("board_first_rank_seconds", began.elapsed().as_secs_f64());
    figures.add("board_first_rank_after_ready_seconds", (began.elapsed() - ready).as_secs_f64());
    figures.add("board_mb", (settled_mib(&service)? - without) * 1.048_576);

    let (arriving, _) = songs.submissions(address, 12_000)?;
    let ranks = thread::scope(|scope| {
        let plays =
            scope.spawn(|| load::send(address, arriving, CONNECTIONS, Pace::PerSecond(ARRIVING_PER_SECOND)));
        let ranks = load::send(address, requests, CONNECTIONS, Pace::Flat)?;
        let plays = plays.join().ok().context("the plays' thread panicked")??;
        songs.check(0, &plays)?;
        anyhow::Ok(ranks)
    })?;
    ranks.bodies.iter().enumerate().try_for_each(check)?;
    figures.add("board_ranks_per_second", QUERIES as f64 / ranks.seconds);
    service.stop()?;

    let redis = Redis::with_members(
        redis,
        (0..count).map(|player| (id(player), LEAST_SCORE + place(player, count))),
    )?;
    let expected = |query| (id(asker(query)), count - 1 - place(asker(query), count));
    figures.add("redis_ranks_per_second", redis.ranks_per_second(QUERIES, CONNECTIONS, expected)?);
    settling(umpire, figures)
}

fn serve(umpire: &Umpire, data: &Path) -> anyhow::Result<(Running, SocketAddr)> {
    umpire.serve(
        data,
        &["--shards", &SHARDS.to_string(), "--config", &data.join("umpire.toml").to_string_lossy()],
    )
}

/// The allocator gives freed memory back only after a while.
fn settled_mib(service: &Running) -> anyhow::Result<f64> {
    thread::sleep(Duration::from_secs(3));
    process::resident_mib(service.0.id())
}

/// Makes a ledger in which each player has a name and one song. The verdicts are made up, as only the boards are measured.
fn fill(data: &Path, count: usize) -> anyhow::Result<()> {
    let (folder, keys) = (Folder::new(data), KeyFile::load(&data.join(KEYS_FILE))?);
    let identity = Identity { ledger: keys.ledger(), shards: SHARDS, sandbox: true };
    folder.adopt(&identity, &Vec::from_iter(0..SHARDS))?;
    let config = Settings::load(&data.join("umpire.toml"))?.0.economy;
    let setup = Setup::from(RhythmSetup::new(Song::DinnerDance, Pet::Grib));
    let seed = Seed::from_number(0);
    (0..SHARDS).into_par_iter().try_for_each(|shard| {
        let mut open = Open::shard(&folder, &identity, shard)?;
        open.ledger.configure(FIRST_DAY, &config)?;
        for number in 0..count {
            let player: PlayerId = id(number).parse()?;
            if identity.shard_of(player.slot()) != shard {
                continue;
            }
            open.execute(
                &player,
                FIRST_DAY,
                Command::SetName { name: format!("Player {number}"), note: Note::new("studio", "bench") },
            )?;
            let start = StartCommand {
                request: RequestKey::new("first", &())?,
                rules: 1,
                setup: setup.clone(),
                seed,
                ticket_key: keys.active(),
                client: None,
                opening: Default::default(),
                challenge: None,
            };
            let session =
                open.execute(&player, FIRST_DAY, Command::Start(start))?.entry.context("no session")?;
            let outcome = json!({"score": LEAST_SCORE + place(number, count), "max_combo": number % 90});
            let settle = Settle {
                session,
                setup: setup.clone(),
                started_at: FIRST_DAY,
                inputs: InputLog::default(),
                claim: None,
                hidden_seed: seed,
                verdict: Verdict::verified(serde_json::from_value(outcome)?),
                summary: None,
                save: None,
            };
            open.execute(&player, FIRST_DAY + 60_000, Command::Settle(settle))?;
        }
        open.finish()?;
        open.seal()
    })
}

/// Every play is a new player's, and so a new row on each board. Each side's figure is the median of three runs, in turn.
fn settling(umpire: &Umpire, figures: &mut Figures) -> anyhow::Result<()> {
    let mut rates = [Vec::new(), Vec::new()];
    for round in 0..6 {
        let data = umpire.scratch()?;
        let boards = if round % 2 == 0 { String::new() } else { [WEEKLY, TWO_MORE].concat() };
        let songs = Songs::new(data.path(), Client::Npm, &boards)?;
        let (service, address) = serve(umpire, data.path())?;
        // A board is kept in order only once somebody has asked for it.
        for board in ["weekly", "daily", "ever"].into_iter().filter(|_| !boards.is_empty()) {
            let request = load::request(
                &format!("GET /v1/boards/{board}"),
                &songs.token("viewer", Role::Player)?,
                FIRST_DAY,
                b"",
            );
            load::send(address, vec![request], 1, Pace::Flat)?;
        }
        rates[round % 2].push(songs.replays_per_second(address, 100_000)?.0);
        service.stop()?;
        umpire.audit(data.path())?;
    }
    for (name, rates) in ["no_boards_per_second", "three_boards_per_second"].into_iter().zip(rates) {
        figures.add(name, median(rates));
    }
    Ok(())
}
