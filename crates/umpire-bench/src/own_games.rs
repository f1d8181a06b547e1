//! A studio's own games, from HTTP to receipt and from a backlog in NATS, beside what it could run instead.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, TryStreamExt};
use serde_json::json;
use umpire_api::Role;
use umpire_core::{Claim, SealedTicket};
use umpire_service::parts::{Names, QueuedReplay};

use crate::{
    figures::Figures,
    load::{self, Pace},
    nats::emptied,
    node::Game,
    process::{self, Umpire},
    studio::{ARRIVAL, CONNECTIONS, ON_NODE, PLAYERS, Started, Studio, WARM_UP},
};

const SMALL_BACKLOG: usize = 4_000;

pub(crate) fn rates(
    umpire: &Umpire,
    modules: &Path,
    count: usize,
    figures: &mut Figures,
) -> anyhow::Result<()> {
    for name in ["tiles", "comets"] {
        let game = Game::played(modules, name, WARM_UP + count)?;
        figures.add(&format!("{name}_bare_per_second"), game.bare_rate()?);
        figures.add(&format!("{name}_baseline_per_second"), game.baseline_rate()?);
        let mut rate = |label: &str, settings, more: &[&str], count: usize| {
            let studio = Studio::serve(umpire, &[&game], settings, more)?;
            add_rates(umpire, studio, &game, count, &format!("{name}{label}"), figures)
        };
        rate("", ON_NODE, &[], count)?;
        if name == "tiles" {
            let store = umpire.scratch()?;
            let (_server, url) = process::nats_server(store.path())?;
            rate("_nats", ON_NODE, &["--nats", &url], count)?;
            rate("_embedded", "rules.engine = 'embedded'", &[], count / 5)?;
        }
    }
    Ok(())
}

/// Times a game's starts and its replays. Then it stops the service, and audits its ledger.
pub(crate) fn add_rates(
    umpire: &Umpire,
    studio: Studio,
    game: &Game,
    count: usize,
    label: &str,
    figures: &mut Figures,
) -> anyhow::Result<()> {
    let (sessions, starts_per_second) = studio.start(game, WARM_UP + count)?;
    studio.submit(&sessions[..WARM_UP], Pace::Flat)?;
    let seconds = studio.submit(&sessions[WARM_UP..], Pace::Flat)?.seconds;
    figures.add(&format!("{label}_per_second"), count as f64 / seconds);
    figures.add(&format!("{label}_starts_per_second"), starts_per_second);
    studio.service.stop()?;
    umpire.audit(studio.data.path())
}

/// `tiles` with a save beside `tiles` without, and an online input of `cards` beside a grant.
pub(crate) fn saves(
    umpire: &Umpire,
    modules: &Path,
    count: usize,
    figures: &mut Figures,
) -> anyhow::Result<()> {
    for name in ["tiles", "ranked"] {
        let game = Game::played(modules, name, WARM_UP + count)?;
        let studio = Studio::serve(umpire, &[&game], ON_NODE, &[])?;
        add_rates(umpire, studio, &game, count, &format!("saves_{name}"), figures)?;
    }

    let cards = Game::unplayed(modules, "cards", count)?;
    let studio = Studio::serve(umpire, &[&cards], ON_NODE, &[])?;
    let (sessions, _) = studio.start(&cards, count)?;
    let deal = |Started { session, token, .. }: &Started<'_>| {
        load::request(
            &format!("POST /v1/sessions/{session}/moves"),
            token,
            ARRIVAL,
            br#"{"inputs":[{"at":0,"do":"deal"}]}"#,
        )
    };
    let backend = studio.keys.token(&"shop".parse()?, Role::Backend, Duration::from_secs(3_600));
    let grant = |number| {
        let body = json!({"request_id": format!("{number}"), "reason": "bench", "coins": 1}).to_string();
        load::request(
            &format!("POST /v1/players/player-{}/grants", number % PLAYERS),
            &backend,
            ARRIVAL,
            body.as_bytes(),
        )
    };
    for (name, requests) in [
        ("grants", Vec::from_iter((0..count).map(grant))),
        ("online_inputs", sessions.iter().map(deal).collect()),
    ] {
        let run = load::send(studio.address, requests, CONNECTIONS, Pace::Flat)?;
        figures.add(&format!("{name}_per_second"), count as f64 / run.seconds);
    }
    studio.service.stop()?;
    umpire.audit(studio.data.path())
}

/// Each replay has a message to itself, as when they come slowly while no worker runs. One of another game is last.
pub(crate) fn backlog(umpire: &Umpire, modules: &Path, figures: &mut Figures) -> anyhow::Result<()> {
    let tiles = Game::played(modules, "tiles", 10 * SMALL_BACKLOG)?;
    let comets = Game::played(modules, "comets", 1)?;
    for (size, count) in [("small", SMALL_BACKLOG), ("large", 10 * SMALL_BACKLOG)] {
        let (store, worker_data) = (umpire.scratch()?, umpire.scratch()?);
        let (_server, url) = process::nats_server(store.path())?;
        let studio = Studio::serve(
            umpire,
            &[&tiles, &comets],
            ON_NODE,
            &["--nats", &url, "--roles", "gateway,ledger"],
        )?;
        let (mut sessions, _) = studio.start(&tiles, count)?;
        sessions.extend(studio.start(&comets, 1)?.0);
        let look_up = |started: &Started<'_>| {
            load::request(&format!("GET /v1/sessions/{}", started.session), &started.token, ARRIVAL, b"")
        };
        let runtime = tokio::runtime::Runtime::new()?;
        let (name, subject) = Names(studio.keys.ledger()).replays(0);
        let queue = runtime.block_on(async {
            let jetstream = async_nats::jetstream::new(async_nats::connect(&url).await?);
            let publish = async |Started { ticket, play, .. }: &Started<'_>| {
                let (ticket, claim) = (SealedTicket::from_text(ticket)?, Some(Claim::new(play.score)));
                let queued = QueuedReplay {
                    ticket,
                    inputs: play.inputs.clone(),
                    claim,
                    arrived_at: ARRIVAL,
                    reply_to: None,
                };
                jetstream.publish(subject.clone(), queued.to_bytes().into()).await?.await?;
                anyhow::Ok(())
            };
            futures_util::stream::iter(&sessions).map(publish).buffered(512).try_collect::<()>().await?;
            anyhow::Ok(jetstream.get_stream(name).await?)
        })?;

        let keys = studio.data.path().join(umpire_service::KEYS_FILE);
        let (worker, _) = umpire.serve(
            worker_data.path(),
            &["--nats", &url, "--roles", "worker", "--keys", &keys.to_string_lossy()],
        )?;
        let began = Instant::now();
        let last = &sessions[count];
        while last.check(&load::send(studio.address, vec![look_up(last)], 1, Pace::Flat)?.bodies[0]).is_err()
        {
            anyhow::ensure!(
                began.elapsed() < Duration::from_secs(300),
                "the other game's replay was never settled"
            );
            std::thread::sleep(Duration::from_millis(100));
        }
        figures.add(&format!("{size}_backlog_other_game_seconds"), began.elapsed().as_secs_f64());
        runtime.block_on(emptied(&queue))?;
        figures.add(&format!("{size}_backlog_seconds"), began.elapsed().as_secs_f64());
        let receipts =
            load::send(studio.address, sessions.iter().map(look_up).collect(), CONNECTIONS, Pace::Flat)?;
        sessions.iter().zip(&receipts.bodies).try_for_each(|(started, body)| started.check(body))?;
        worker.stop()?;
        studio.service.stop()?;
    }
    Ok(())
}
