//! A queued backlog, verified and settled, beside a consumer that only acknowledges the same messages.

use std::{
    collections::HashMap,
    net::TcpListener,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::Context;
use async_nats::jetstream::{self, consumer::pull, stream::Stream};
use futures_util::{StreamExt, TryStreamExt};
use umpire_protocol::{PackedLog, Refusal, api::Receipt, binary};
use umpire_service::parts::{Names, QueuedReplay};

use crate::{
    figures::Figures,
    process::{Running, Umpire},
    workload::{Play, Workload},
};

const RECEIPTS: &str = "bench.receipts";
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) fn measure(umpire: &Umpire, rounds: usize, figures: &mut Figures) -> anyhow::Result<()> {
    let (scratch, store) = (umpire.scratch()?, umpire.scratch()?);
    let mut workload = Workload::create(scratch.path())?;
    let plays = workload.start(&mut workload.open()?, rounds)?;

    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string();
    let mut server = Command::new("nats-server");
    server.args(["-js", "-a", "127.0.0.1", "-p", &port, "-sd"]).arg(store.path()).stderr(Stdio::null());
    let (_server, url) =
        (Running(server.spawn().context("can't run nats-server")?), format!("nats://127.0.0.1:{port}"));
    // This makes the streams, and copies the starts to EVENTS.
    umpire.serve(scratch.path(), &["--nats", &url, "--roles", "ledger"])?.0.stop()?;

    tokio::runtime::Runtime::new()?.block_on(async {
        let client =
            async_nats::ConnectOptions::new().subscription_capacity(2 * plays.len()).connect(&url).await?;
        let jetstream = jetstream::new(client.clone());
        let (name, subject) = Names(workload.identity.ledger).replays(0);
        let queue = jetstream.get_stream(name).await?;
        let twin = jetstream::stream::Config {
            name: "BARE".to_owned(),
            subjects: vec!["bare".to_owned()],
            ..queue.cached_info().config.clone()
        };
        let twin = jetstream.create_stream(twin).await?;

        fill(&jetstream, "bare", &plays).await?;
        figures.add("bare_per_second", plays.len() as f64 / acknowledge(&twin, plays.len()).await?);

        fill(&jetstream, &subject, &plays).await?;
        let mut replies = client.subscribe(RECEIPTS).await?;
        client.flush().await?;
        let (service, _) = umpire.serve(scratch.path(), &["--nats", &url, "--roles", "worker,ledger"])?;
        let (began, mut owed) =
            (Instant::now(), plays.iter().map(|play| (play.session, play)).collect::<HashMap<_, _>>());
        while !owed.is_empty() {
            let reply = tokio::time::timeout(PATIENCE, replies.next()).await?.context("NATS closed")?;
            let receipt = binary::decode::<Result<Receipt, Refusal>>(&reply.payload)??;
            owed.remove(&receipt.session).map_or(Ok(()), |play| play.check(&receipt))?;
        }
        emptied(&queue).await?;
        figures.add("nats_per_second", plays.len() as f64 / began.elapsed().as_secs_f64());
        service.stop()
    })?;
    umpire.audit(scratch.path())
}

async fn fill(jetstream: &jetstream::Context, subject: &str, plays: &[Play]) -> anyhow::Result<()> {
    let publish = async |Play { ticket, replay, arrived_at, .. }: &Play| {
        let (inputs, reply_to) = (PackedLog::pack(&replay.inputs), Some(RECEIPTS.to_owned()));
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

/// The seconds that it takes to pull and acknowledge a stream's messages, with the workers' settings.
async fn acknowledge(stream: &Stream, count: usize) -> anyhow::Result<f64> {
    let config = pull::Config {
        durable_name: Some("bare".to_owned()),
        max_ack_pending: 16_384,
        ..pull::Config::default()
    };
    let (consumer, began) = (stream.create_consumer(config).await?, Instant::now());
    let mut messages = consumer.stream().max_messages_per_batch(1_024).messages().await?.take(count);
    while let Some(message) = messages.try_next().await? {
        message.ack().await.map_err(anyhow::Error::from_boxed)?;
    }
    emptied(stream).await?;
    Ok(began.elapsed().as_secs_f64())
}

async fn emptied(stream: &Stream) -> anyhow::Result<()> {
    let began = Instant::now();
    while stream.get_info().await?.state.messages > 0 {
        anyhow::ensure!(began.elapsed() < PATIENCE, "messages were never acknowledged");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    Ok(())
}
