//! Calls to a shard in another process, and the answering of them.

use std::{sync::Arc, time::Duration};

use async_nats::{Message, RequestErrorKind, Subscriber};
use futures_util::StreamExt;
use tokio::sync::Semaphore;
use umpire_calls::{
    Call,
    wire::{self, Fallible},
};
use umpire_core::{Code, Refusal};

use crate::{
    Error,
    nats::{Nats, TIMEOUT, in_time},
    shard::{Answer, Shard, State},
};

/// The most bytes of requests that one shard works on at once.
const BYTES_IN_HAND: usize = 32 << 20;
const DRAIN_FOR: Duration = Duration::from_millis(100);

impl Nats {
    /// Asks a shard's owner. `Code::Timeout` means that there is an owner, and it gave no answer.
    pub(crate) async fn ask<C: Call>(&self, shard: u16, call: C) -> Result<C::Reply, Refusal> {
        let message = self.request(shard, call.encode()).await?;
        let Fallible(reply) = C::decode_reply(&message.payload).map_err(|problem| {
            Refusal::unavailable(format!(
                "this process can't read shard {shard}'s reply, so one of them needs upgrading: {problem}"
            ))
        })?;
        reply
    }

    /// The part of [`Self::ask`] that is the same for every call, and so is built only once.
    async fn request(&self, shard: u16, call: Vec<u8>) -> Result<Message, Refusal> {
        self.check()?;
        let request = self.client.request(self.names.requests(shard), call.into());
        let asked = tokio::time::timeout(TIMEOUT, request).await;
        let answer = asked.unwrap_or_else(|_| Err(RequestErrorKind::TimedOut.into()));
        answer.map_err(|error| match error.kind() {
            RequestErrorKind::NoResponders => {
                Refusal::unavailable(format!("shard {shard} is not being served"))
            }
            RequestErrorKind::TimedOut => {
                Refusal::new(Code::Timeout, format!("shard {shard} is not answering"))
            }
            _ => Refusal::unavailable(format!("can't reach shard {shard}: {error}")),
        })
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
pub(crate) async fn answer_calls(nats: Nats, shard: Shard) -> Result<impl Future<Output = ()>, Error> {
    let first = match shard.check() {
        Ok(()) => Some(
            nats.listen(shard.number)
                .await
                .map_err(|problem| Error::Unavailable(format!("can't subscribe in NATS: {problem}")))?,
        ),
        Err(_) => None,
    };
    Ok(async move {
        let (mut state, room) = (shard.controls.state.subscribe(), Arc::new(Semaphore::new(BYTES_IN_HAND)));
        let take = |message: Message| {
            let permit = room.clone().try_acquire_many_owned(message.payload.len() as u32 + 1_024).ok();
            let (nats, shard) = (nats.clone(), shard.clone());
            tokio::spawn(async move {
                answer(&nats, &shard, message, permit.is_some()).await;
                drop(permit)
            });
            std::future::ready(())
        };
        let mut subscription = first;
        loop {
            if let Some(mut requests) = subscription {
                tokio::select! {
                    () = requests.by_ref().for_each(take) => {}
                    _ = state.wait_for(|state| *state != State::Serving) => {}
                }
                // Those that are on their way are refused, so that their callers needn't wait for a timeout.
                if in_time(requests.drain()).await.is_ok() {
                    let _ = tokio::time::timeout(DRAIN_FOR, requests.for_each(take)).await;
                }
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
            let _ = state.wait_for(|state| *state == State::Serving).await;
            subscription = nats.listen(shard.number).await.ok();
        }
    })
}

async fn answer(nats: &Nats, shard: &Shard, message: Message, has_room: bool) {
    let refusal = |refusal| wire::encode(&Fallible::<()>(Err(refusal)));
    let reply = match has_room {
        true => dispatch(shard, &message.payload).await,
        false => Err(Refusal::unavailable(format!("shard {} is overloaded", shard.number))),
    };
    let silenced = reply.is_err() && matches!(*shard.controls.state.borrow(), State::Stopped(_));
    if let Some(subject) = message.reply.filter(|_| !silenced) {
        let mut bytes = reply.unwrap_or_else(refusal);
        if bytes.len() > nats.client.max_payload() {
            bytes = refusal(Refusal::new(Code::TooLarge, "the answer is too large for NATS: ask for less"));
        }
        // The asker times out and asks again.
        let _ = in_time(nats.client.publish(subject, bytes.into())).await;
    }
}

/// Carries out the call in a message, and encodes its reply.
async fn dispatch(shard: &Shard, message: &[u8]) -> Result<Vec<u8>, Refusal> {
    let unreadable = |problem| {
        let shard = shard.number;
        Refusal::unavailable(format!("shard {shard} can't read the call, and may need upgrading: {problem}"))
    };
    let name = wire::call_name(message).map_err(unreadable)?;
    macro_rules! one_of {
        ($($call:ident),+) => {
            match name.as_str() {
                $(umpire_calls::$call::NAME => {
                    let call = umpire_calls::$call::decode(message).map_err(unreadable)?;
                    Ok(umpire_calls::$call::encode_reply(call.answer(shard).await?))
                })+
                other => Err(unreadable(format!("it has no call {other:.40}"))),
            }
        };
    }
    umpire_calls::with_every_call!(one_of)
}
