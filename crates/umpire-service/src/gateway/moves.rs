//! What a player commits before learning what it leads to: an online input, or Wind's choices.

use serde::Deserialize;
use umpire_api::{MoveRequest, OnlineAnswer};
use umpire_calls::{CommitInput, Move};
use umpire_core::{
    Choice, Code, InputLog, InvalidInput, JsonText, MOST_CHOICES, Online, Refusal, Ruleset, SentLog,
    SessionContext, SessionId, SubmissionBody, WrittenLog, json as lenient,
};

use super::{
    reply::{Handled, json},
    request::Admitted,
};
use crate::cluster::modules::{Snapshot, Tries};

/// Either kind of request, as JSON.
#[derive(Deserialize)]
struct Written<'a> {
    choices: Option<Vec<Choice>>,
    #[serde(borrow)]
    inputs: Option<WrittenLog<'a>>,
}

pub(super) async fn commit(request: Admitted) -> Handled {
    let session = request.session()?;
    let body = SubmissionBody::decode(&request.body)?;
    let sent = match &body {
        SubmissionBody::Compact(_) => body.read()?.inputs,
        SubmissionBody::Json(text) => match lenient::read_text(text)? {
            // Unity writes a list that is not in use as an empty one.
            Written { inputs: Some(inputs), choices } if choices.as_ref().is_none_or(Vec::is_empty) => {
                SentLog::Written(text, inputs)
            }
            _ => return commit_choices(&request, session).await,
        },
    };
    let modules = &request.gateway.modules;
    let _turn = modules.turn_to_start(&request.caller.sub).await?;
    let mut snapshot = modules.snapshot(session).await?;
    if snapshot.player != request.caller.sub {
        return Err(Refusal::new(Code::Forbidden, "that session belongs to another player"));
    }
    let log = sent.read(snapshot.session.start.setup.game())?;
    let mut tries = Tries::default();
    loop {
        let reply = commit_input(&request, &snapshot, log.clone()).await;
        if !tries.again(&reply) {
            return json(&OnlineAnswer { reply: reply? });
        }
        snapshot = modules.snapshot(session).await?;
    }
}

async fn commit_choices(request: &Admitted, session: SessionId) -> Handled {
    let MoveRequest { mut choices } = request.json()?;
    // Keep one extra choice, so that an over-long list is still refused.
    choices.truncate(MOST_CHOICES + 1);
    let player = request.caller.sub.clone();
    json(&request.ask(session.slot, Move { player, now: request.now, session, choices }).await?)
}

/// The reply is told only once the shard has made the input durable.
async fn commit_input(request: &Admitted, snapshot: &Snapshot, log: InputLog) -> Result<JsonText, Refusal> {
    let Snapshot { player, session, hidden_seed, .. } = snapshot;
    let (start, modules) = (&session.start, &request.gateway.modules);
    let game = start.setup.game();
    if modules.built_in.has(game) {
        return Err(Refusal::conflict(format!("{game} has no online inputs")));
    }
    let module = &modules.version(game, Some(start.rules)).await?.module;
    let manifest = module.manifest();
    let (log, unfit) = log.in_names_of(manifest)?.resolve(manifest);
    if let Some(InvalidInput { index, reason }) = unfit {
        return Err(Refusal::malformed(format!("inputs[{index}] is invalid: {reason}")));
    }
    let Some((last, why)) = log.last().and_then(|last| Some((last, manifest.online(last)?))) else {
        return Err(Refusal::malformed("`inputs` must end in an online input"));
    };

    let mut rest = log.as_slice();
    for committed in &session.online {
        let departs =
            || Refusal::conflict("these inputs neither repeat nor extend the ones already committed");
        rest = rest.strip_prefix(committed.inputs.resolved(manifest).as_slice()).ok_or_else(departs)?;
        if rest.is_empty() {
            return Ok(committed.reply_or_null());
        }
    }
    if rest.iter().filter(|input| manifest.online(input).is_some()).count() > 1 {
        return Err(Refusal::malformed(
            "`inputs` has two online inputs that are not committed: send each in turn",
        ));
    }

    let mut reply = None;
    if why == Online::Dealt {
        let module =
            module.for_session(SessionContext { hidden_seed: Some(*hidden_seed), ..Default::default() });
        let dealt = module.reply_to(&start.seed, &start.setup, &log).await;
        reply = Some(dealt.map_err(|refusal| for_player(request, snapshot, refusal))?);
    }
    let call = CommitInput {
        player: player.clone(),
        now: request.now,
        session: start.session,
        earlier: session.online.len() as u32,
        inputs: manifest.log(rest),
        verb: manifest.name(last).verb,
        reply: reply.clone(),
    };
    request.ask(start.session.slot, call).await?;
    Ok(reply.unwrap_or_else(JsonText::null))
}

/// What the dealer threw may give its secret away, so only the log has it.
fn for_player(request: &Admitted, Snapshot { session, .. }: &Snapshot, refusal: Refusal) -> Refusal {
    if refusal.code != Code::RulesFault {
        return refusal;
    }
    let game = session.start.setup.game();
    request.gateway.metrics.rules_faults(game).inc();
    tracing::warn!(%game, session = %session.start.session, fault = refusal.detail, "a dealer failed");
    Refusal::new(
        Code::RulesFault,
        format!("the dealer of {game} failed on this input, so nothing was stored or charged"),
    )
}
