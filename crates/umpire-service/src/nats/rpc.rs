//! Requests to a shard in another process, and the answering of them.

use std::sync::Arc;

use async_nats::{Message, RequestErrorKind, Subscriber};
use futures_util::StreamExt;
use tokio::sync::Semaphore;
use umpire_protocol::{Code, Refusal, binary};

use super::{Nats, TIMEOUT, in_time};
use crate::{
    Error,
    message::{Answer, REQUEST, Request},
    shard::{Shard, State},
};

/// The most bytes of requests that one shard works on at once.
const BYTES_IN_HAND: usize = 32 << 20;

impl Nats {
    /// Asks a shard's owner. `Code::Timeout` means that there is an owner, and it gave no answer.
    pub(crate) async fn ask(&self, shard: u16, request: &Request) -> Answer {
        self.check()?;
        let asked = tokio::time::timeout(
            TIMEOUT,
            self.client.request(self.names.requests(shard), REQUEST.encode(request).into()),
        );
        match asked.await.unwrap_or_else(|_| Err(RequestErrorKind::TimedOut.into())) {
            Ok(reply) => binary::decode(&reply.payload).unwrap_or_else(|error| {
                Err(Refusal::unavailable(format!("shard {shard}'s answer: {error}")))
            }),
            Err(error) => Err(match error.kind() {
                RequestErrorKind::NoResponders => {
                    Refusal::unavailable(format!("shard {shard} is not being served"))
                }
                RequestErrorKind::TimedOut => {
                    Refusal::new(Code::Timeout, format!("shard {shard} is not answering"))
                }
                _ => Refusal::unavailable(format!("can't reach shard {shard}: {error}")),
            }),
        }
    }

    async fn listen(&self, shard: u16) -> Result<Subscriber, String> {
        let requests = in_time(self.client.subscribe(self.names.requests(shard))).await?;
        in_time(self.client.flush()).await.and(Ok(requests))
    }
}

/// Subscribes for a shard, and returns the task that answers for it whenever it is serving.
///
/// This is no queue group: a frozen former owner would swallow its share of the requests. Every owner hears
/// them all, only the true one can commit, and one that can't keeps quiet.
pub(crate) async fn answer_requests(nats: Nats, shard: Shard) -> Result<impl Future<Output = ()>, Error> {
    let first = nats
        .listen(shard.number)
        .await
        .map_err(|problem| Error::Unavailable(format!("can't subscribe in NATS: {problem}")))?;
    Ok(async move {
        let (mut state, room) = (shard.controls.state.subscribe(), Arc::new(Semaphore::new(BYTES_IN_HAND)));
        let mut subscription = Some(first);
        loop {
            if let Some(mut requests) = subscription {
                loop {
                    let next = tokio::select! {
                        next = requests.next() => next,
                        _ = state.wait_for(|state| *state != State::Serving) => None,
                    };
                    let Some(message) = next else { break };
                    let permit =
                        room.clone().try_acquire_many_owned(message.payload.len() as u32 + 1_024).ok();
                    let (nats, shard) = (nats.clone(), shard.clone());
                    tokio::spawn(async move {
                        answer(&nats, &shard, message, permit.is_some()).await;
                        drop(permit)
                    });
                }
            }
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            let _ = state.wait_for(|state| *state == State::Serving).await;
            subscription = nats.listen(shard.number).await.ok();
        }
    })
}

async fn answer(nats: &Nats, shard: &Shard, message: Message, has_room: bool) {
    let answer = match REQUEST.decode(&message.payload) {
        _ if !has_room => Err(Refusal::unavailable(format!("shard {} is overloaded", shard.number))),
        Ok(request) => shard.ask(request).await,
        Err(error) => Err(Refusal::unavailable(format!(
            "shard {} can't read the request, and may need upgrading: {error}",
            shard.number
        ))),
    };
    let silenced = answer.is_err() && matches!(*shard.controls.state.borrow(), State::Stopped(_));
    if let Some(reply) = message.reply.filter(|_| !silenced) {
        let mut bytes = binary::encode(&answer);
        if bytes.len() > nats.client.max_payload() {
            bytes = binary::encode(&Answer::Err(Refusal::new(
                Code::TooLarge,
                "the answer is too large for NATS: ask for less",
            )));
        }
        // The asker times out and asks again.
        let _ = in_time(nats.client.publish(reply, bytes.into())).await;
    }
}
