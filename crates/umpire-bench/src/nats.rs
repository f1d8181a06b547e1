//! A queued backlog, verified and settled, beside a consumer that only acknowledges the same messages.

use std::time::{Duration, Instant};

use anyhow::Context;
use async_nats::jetstream::{
    self,
    consumer::pull,
    stream::{Config, Stream},
};
use futures_util::{StreamExt, TryStreamExt, future::try_join_all};
use umpire_service::parts::{Names, QueuedReplay};

use crate::{
    figures::Figures,
    process::{self, Umpire},
    workload::{Play, SHARDS, Workload},
};

/// Where the gateway would have heard the receipts. This is a backlog, so it has stopped listening.
const RECEIPTS: &str = "bench.receipts";
const BACKLOG_AGE: Duration = Duration::from_secs(12);
const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) fn measure(umpire: &Umpire, rounds: usize, figures: &mut Figures) -> anyhow::Result<()> {
    let (scratch, store) = (umpire.scratch()?, umpire.scratch()?);
    let mut workload = Workload::create(scratch.path())?;
    let plays = workload.start(&mut workload.open()?, rounds)?;

    let (_server, url) = process::nats_server(store.path())?;
    // This makes the streams, and copies the starts to EVENTS.
    umpire.serve(scratch.path(), &["--nats", &url, "--roles", "ledger"])?.0.stop()?;

    tokio::runtime::Runtime::new()?.block_on(async {
        let jetstream = jetstream::new(async_nats::connect(&url).await?);
        let (mut queues, mut twins) = (Vec::new(), Vec::new());
        for shard in 0..SHARDS {
            let (name, subject) = Names(workload.identity.ledger).replays(shard);
            let (queue, bare) = (jetstream.get_stream(name).await?, format!("bare{shard}"));
            let config = queue.cached_info().config.clone();
            twins.push(
                jetstream
                    .create_stream(Config { name: bare.clone(), subjects: vec![bare.clone()], ..config })
                    .await?,
            );
            queues.push(queue);
            let own = || plays.iter().filter(|play| workload.identity.shard_of(play.session.slot) == shard);
            fill(&jetstream, &bare, own()).await?;
            fill(&jetstream, &subject, own()).await?;
        }

        tokio::time::sleep(BACKLOG_AGE).await;

        let began = Instant::now();
        try_join_all(twins.iter().map(acknowledge)).await?;
        figures.add("bare_per_second", plays.len() as f64 / began.elapsed().as_secs_f64());

        let (service, _) = umpire.serve(scratch.path(), &["--nats", &url, "--roles", "worker,ledger"])?;
        let began = Instant::now();
        try_join_all(queues.iter().map(emptied)).await?;
        figures.add("nats_per_second", plays.len() as f64 / began.elapsed().as_secs_f64());
        service.stop()
    })?;
    check_receipts(&workload, &plays)?;
    umpire.audit(scratch.path())
}

fn check_receipts(workload: &Workload, plays: &[Play]) -> anyhow::Result<()> {
    let mut shards = workload.open()?;
    plays.iter().try_for_each(|play| {
        let shard = &mut shards[usize::from(workload.identity.shard_of(play.session.slot))];
        let receipt = shard.ledger.entry(play.session)?.and_then(|entry| entry.receipt());
        play.check(&receipt.context("a replay was acknowledged and not settled")?)
    })
}

async fn fill(
    jetstream: &jetstream::Context,
    subject: &str,
    plays: impl Iterator<Item = &Play>,
) -> anyhow::Result<()> {
    let publish = async |Play { ticket, replay, arrived_at, .. }: &Play| {
        let (inputs, reply_to) = (replay.inputs.clone(), Some(RECEIPTS.to_owned()));
        let queued = QueuedReplay {
            ticket: ticket.clone(),
            inputs,
            claim: replay.claim.clone(),
            arrived_at: *arrived_at,
            reply_to,
        };
        jetstream.publish(subject.to_owned(), queued.to_bytes().into()).await?.await.map(drop)
    };
    Ok(futures_util::stream::iter(plays).map(publish).buffered(512).try_collect().await?)
}

/// Pulls and acknowledges a stream's messages, with the workers' settings.
async fn acknowledge(stream: &Stream) -> anyhow::Result<()> {
    let count = stream.get_info().await?.state.messages as usize;
    let config = pull::Config {
        durable_name: Some("bare".to_owned()),
        max_ack_pending: 32_768,
        ..pull::Config::default()
    };
    let consumer = stream.create_consumer(config).await?;
    let mut messages = consumer.stream().max_messages_per_batch(4_096).messages().await?.take(count);
    while let Some(message) = messages.try_next().await? {
        message.ack().await.map_err(anyhow::Error::from_boxed)?;
    }
    emptied(stream).await
}

pub(crate) async fn emptied(stream: &Stream) -> anyhow::Result<()> {
    let began = Instant::now();
    while stream.get_info().await?.state.messages > 0 {
        anyhow::ensure!(began.elapsed() < PATIENCE, "messages were never acknowledged");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Ok(())
}
