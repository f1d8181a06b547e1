//! Events in plain words. The text may hold anybody's, so pass it through `words::safe`.

use umpire_core::{
    Choice,
    words::{count, listed},
};
use umpire_economy::{
    Amounts, Event, amount_in_words,
    config::Percent,
    events::{
        Acceptance, Adjustment, AssetLimit, Change, Freeze, HoldCause, Note, OnlineInput, PayRule, Payout,
        PlayCap, Prize, Ranking, Reassessment, Refund, Settlement, Start, TableScore, Transferred, Undo,
    },
};
use umpire_games::economy::{Progress, Unlock};
use umpire_ledger::Record;

use crate::{Clock, wording};

/// What happened, and then who did it and why, if somebody did.
pub fn signed(event: &Event, clock: &Clock) -> String {
    let note = event.note().map(signature);
    deed(event, clock) + &note.map(|note| format!(" ({note})")).unwrap_or_default()
}

/// Who made a change and why, and the batch that it was part of.
pub fn signature(Note { by, reason, batch, .. }: &Note) -> String {
    let batch = batch.map(|batch| format!(" in batch {batch}")).unwrap_or_default();
    if reason.is_empty() { format!("by {by}{batch}") } else { format!("by {by}{batch}: {reason}") }
}

/// What happened.
pub fn deed(event: &Event, clock: &Clock) -> String {
    let save = event.save().filter(|_| !matches!(event, Event::SaveSet { .. }));
    let is_swap = matches!(event, Event::UnlocksTaken(_) | Event::UnlocksReturned(_));
    let save = save.map(|save| match save.after {
        None if is_swap => {
            format!("; the save in {} is left as it is, because it has changed since", save.game)
        }
        _ => format!("; {}", wording::save_change(save)),
    });
    deed_without_save(event, clock) + &save.unwrap_or_default()
}

fn deed_without_save(event: &Event, clock: &Clock) -> String {
    match event {
        Event::Configured { id, .. } => format!("config {id} came into force"),
        Event::TookOver { owner } => format!("process {owner} took the shard over"),
        Event::Undecodable { detail, .. } => format!("a queued message couldn't be decoded: {detail}"),
        Event::Started(start) => {
            format!(
                "started {}{}; charged {}; {}",
                wording::setup(&start.setup),
                start
                    .attempt
                    .as_ref()
                    .map(|attempt| format!(" in the challenge {}", attempt.of))
                    .unwrap_or_default(),
                charge(start),
                terms(start, clock)
            )
        }
        Event::Moved { choices, played, .. } => {
            format!("committed {}", self::choices(&choices[..choices.len().min(usize::from(*played))]))
        }
        Event::Committed(OnlineInput { inputs, reply, change, .. }) => {
            let input = inputs
                .named()
                .pop()
                .map_or("an online input".to_owned(), |input| serde_json::json!(input).to_string());
            let cost = (!change.is_nothing()).then(|| format!("; charged {}", change.amounts.negated()));
            let reply = reply.as_ref().map(|reply| format!("; the dealer replied {reply}"));
            format!("committed {input}{}{}", cost.unwrap_or_default(), reply.unwrap_or_default())
        }
        Event::SaveSet { save, .. } => wording::save_change(save),
        Event::Settled(settlement) => self::settlement(settlement),
        Event::Paid { payout, .. } => format!("paid {}", self::payout(payout, clock)),
        Event::Held { payout, cause, .. } => {
            let why = match cause {
                HoldCause::Frozen => "the player is frozen",
                HoldCause::Overflow => "the wallet would overflow",
                HoldCause::Signal => "the play raised a signal",
            };
            format!("held for review, because {why}: {}", self::payout(payout, clock))
        }
        Event::Unlocked { unlock, .. } => format!("unlocked {unlock}"),
        Event::Granted(grant) => format!("granted {}", gift(&grant.change, &grant.progress)),
        Event::Spent(spend) => {
            let taken = Change {
                amounts: spend.change.amounts.negated(),
                energy: -spend.change.energy,
                energy_after: None,
            };
            format!("spent {}", change(&taken))
        }
        Event::Transacted(made) => format!("transaction: {}", gift(&made.change, &made.progress)),
        Event::Applied(applied) => {
            let times = [(" from ", applied.from), (" until ", applied.until)].into_iter();
            let times: String =
                times.filter_map(|(word, at)| Some(word.to_owned() + &clock.show(at?))).collect();
            format!("config {} was applied{times}", applied.id)
        }
        Event::Reversed(reversal) => format!("reversed: {}", adjustment(reversal)),
        Event::Reinstated(again) => format!("reinstated: {}", adjustment(again)),
        Event::Refunded(refund) => self::refund(refund),
        Event::Accepted(Acceptance { outcome: Some(outcome), save: Some(_), .. }) => {
            format!("accepted by its true outcome: {}", wording::outcome(outcome))
        }
        Event::Accepted(Acceptance { outcome: Some(outcome), .. }) => {
            format!("accepted by its outcome when played again with more time: {}", wording::outcome(outcome))
        }
        Event::Accepted(_) => "accepted by its true outcome".to_owned(),
        Event::Flagged { signal, .. } => {
            format!("flagged for review, {}: {}", signal.name, signal.explanation)
        }
        Event::Reviewed { approved: true, .. } => "approved in review".to_owned(),
        Event::Reviewed { approved: false, .. } => "rejected in review".to_owned(),
        Event::Frozen(Freeze { until: None, .. }) => "frozen, with no end".to_owned(),
        Event::Frozen(Freeze { until: Some(until), .. }) => format!("frozen until {}", clock.show(*until)),
        Event::Noted { .. } => "note".to_owned(),
        Event::UnlocksTaken(taken) => format!("took back {}", reassessment(taken)),
        Event::UnlocksReturned(returned) => format!("returned {}", reassessment(returned)),
        Event::Undone(Undo { undid, batch, change, waits_for_review, .. }) => {
            let taken = parts(change).next().map(|_| format!(": {}", self::change(change)));
            let review = if *waits_for_review { "; it waits for review" } else { "" };
            format!("undid `{undid}` of batch {batch}{}{review}", taken.unwrap_or_default())
        }
        Event::Revoked { name, .. } => format!("the tokens of {name} were revoked"),
        Event::Restored { .. } => "restored, which ended support's and admins' earlier tokens".to_owned(),
        Event::AccessRecorded(_) => "the config's logins and roles were recorded".to_owned(),
        Event::LimitUsed { by, scope, totals } => {
            let totals = totals.iter().map(|(name, amount)| format!("{amount} {name}"));
            format!("{by} has used {} of their limits for {scope}", listed(totals, "nothing"))
        }
        Event::Unfrozen { .. } => "unfrozen".to_owned(),
        Event::ClocksReset { .. } => {
            "day, energy timer and cooldowns brought back from the future".to_owned()
        }
        Event::Named { name, .. } => format!("named {name:?} on boards"),
        Event::ChallengeOpened(challenge) => {
            format!("the challenge {} opened, on rules version {}", challenge.of, challenge.rules)
        }
        Event::PeriodClosed(closing) => format!("the board {} closed", closing.of),
        Event::TableAwarded(table) => format!("the shard's prizes for the board {table} were awarded"),
        Event::Ranked(ranking) => self::ranking(ranking),
        Event::PrizePaid(won) if won.paid == won.change.amounts => {
            format!("paid {}, {}", won.change.amounts, prize(won))
        }
        Event::PrizePaid(won) => {
            format!("paid {} more, which makes {}, {}", won.change.amounts, won.paid, prize(won))
        }
        Event::PrizeHeld(won) => format!(
            "held {}, {}, while the player is frozen, waits for review or has no room for it",
            won.prize,
            prize(won)
        ),
        Event::PrizeReversed(won) => format!("took back {}, {}", won.change.amounts.negated(), prize(won)),
        Event::Erased { .. } => "erased".to_owned(),
        Event::Redacted { .. } => "erased data or old replays were taken out of earlier events".to_owned(),
        Event::Published { version, .. } => {
            format!("published version {} of {}, module {}", version.rules, version.game, version.module)
        }
    }
}

fn prize(Prize { table, rank, .. }: &Prize) -> String {
    format!("the prize for rank {rank} on the board {table}")
}

fn ranking(Ranking { counts, scores, .. }: &Ranking) -> String {
    let on_table = |TableScore { table, score }: &TableScore| match score {
        Some(score) if !counts && !table.sums => format!("{table}, where their best is {}", score.session),
        None => format!("{table}, where they have no other play"),
        Some(_) => table.to_string(),
    };
    let tables = Vec::from_iter(scores.iter().map(on_table)).join("; ");
    format!(
        "{} {}: {tables}",
        if *counts { "put on" } else { "taken off" },
        count(scores.len() as u64, "board")
    )
}

/// What a start cost.
pub fn charge(start: &Start) -> String {
    let energy = start.charge.as_ref().map(|charge| match charge.free_play {
        true => "the day's free play".to_owned(),
        false => format!("{} energy, leaving {}", charge.energy_spent, charge.energy_after.amount),
    });
    let names = (!start.charges.is_empty()).then(|| format!(" (with {})", start.charges.join(", ")));
    let cost = (!start.change.is_nothing())
        .then(|| format!("{}{}", start.change.amounts.negated(), names.unwrap_or_default()));
    listed(
        cost.into_iter().chain(energy),
        if start.given.is_some() { "nothing at the start" } else { "nothing, as this game is free" },
    )
}

/// Whether a start can earn a reward, and if not, why.
pub fn terms(start: &Start, clock: &Clock) -> String {
    let whose = if matches!(start.cap, Some(PlayCap::Game { .. })) { "this game's" } else { "the" };
    match start.capped_day() {
        None => "rewarded, outside the daily cap".to_owned(),
        Some(day) if start.rewarded => format!("rewarded play {} of {whose} day", day.rewarded_plays),
        Some(day) => format!(
            "practice, which pays nothing: {whose} daily cap of {} was reached, until {}",
            count(day.rewarded_plays, "rewarded play"),
            clock.show(day.ends_at)
        ),
    }
}

pub fn choices(choices: &[Choice]) -> String {
    choices.iter().map(|choice| choice.name()).collect::<Vec<_>>().join(", ")
}

fn settlement(Settlement { verdict, .. }: &Settlement) -> String {
    wording::verdict(verdict).join("; ")
}

/// A reward, and each rule that made it.
pub fn payout(Payout { amounts, rules, buff, .. }: &Payout, clock: &Clock) -> String {
    let buff = buff.map(|buff| format!("a {}% buff until {}", buff.percent, clock.show(buff.until)));
    format!("{amounts} ({})", rules.iter().map(rule).chain(buff).collect::<Vec<_>>().join("; "))
}

fn rule(rule: &PayRule) -> String {
    match *rule {
        PayRule::BuiltIn(ref reward) => reward.to_string(),
        PayRule::Configured { number, ref when, ref per, chance_percent, ref once, prize, ref pay } => {
            let mut amounts = Amounts::default();
            pay.iter().for_each(|(name, &amount)| amounts.add_named(name, amount));
            let terms = (when.iter().map(|(fact, condition)| format!("{fact} {condition}")))
                .chain(per.iter().map(|(fact, step)| format!("counted for each {step} of {fact}")))
                .chain((chance_percent < Percent::whole(100)).then(|| format!("a {chance_percent}% chance")))
                .chain(prize.map(|prize| format!("drawing prize {prize}")))
                .chain(once.as_ref().map(|_| "once for life".to_owned()));
            let total =
                if per.is_empty() { format!("pays {amounts}") } else { format!("came to {amounts} in all") };
            format!("reward rule {number}, {}, {total}", listed(terms, "for any play"))
        }
        PayRule::Limited { ref asset, withheld, limit: AssetLimit::DailyCap, most } => {
            format!("less {withheld} {asset}, as games pay at most {most} a day")
        }
        PayRule::Limited { ref asset, withheld, limit: AssetLimit::Max, most } => {
            format!("less {withheld} {asset}, as a player holds at most {most}")
        }
    }
}

pub(crate) fn change(change: &Change) -> String {
    listed(parts(change), "nothing")
}

fn parts(Change { amounts, energy, .. }: &Change) -> impl Iterator<Item = String> {
    let amounts = (!amounts.is_nothing()).then(|| amounts.to_string());
    amounts.into_iter().chain((*energy != 0).then(|| format!("{energy} energy")))
}

fn adjustment(Adjustment { change, items, .. }: &Adjustment) -> String {
    listed(parts(change).chain(items.iter().map(Unlock::to_string)), "nothing")
}

fn reassessment(Reassessment { unlocks, after, .. }: &Reassessment) -> String {
    let parts = unlocks.iter().map(Unlock::to_string).chain(["its progress and best scores".to_owned()]);
    format!("{}, leaving level {}", listed(parts, ""), after.level)
}

fn gift(change: &Change, given: &Progress) -> String {
    listed(parts(change).chain(progress(given)), "unlocks only")
}

/// Each thing that a play or a grant counts for.
pub fn progress(Progress { completions, score, stars }: &Progress) -> impl Iterator<Item = String> {
    let completions = (*completions > 0).then(|| count(*completions, "completion"));
    let score = score.as_ref().map(|(_, score)| format!("a score of {score}"));
    let stars =
        (!stars.is_empty()).then(|| format!("stars on {}", count(stars.len() as u64, "Bubble level")));
    [completions, score, stars].into_iter().flatten()
}

fn refund(refund: &Refund) -> String {
    let plays = [
        (refund.free_play, "the free play"),
        (refund.rewarded_play, "a rewarded play"),
        (refund.attempt.is_some(), "an attempt"),
    ];
    let plays = plays.into_iter().filter(|&(returned, _)| returned).map(|(_, play)| play.to_owned());
    let voided = if refund.voided { "; the session is void" } else { "" };
    format!("refunded {}{voided}", listed(parts(&refund.change).chain(plays), "nothing"))
}

/// A change to a wallet, with its signs: `+15 coins, -2 cookie`.
pub fn plus_and_minus(change: &Amounts) -> String {
    let signed =
        |(name, amount)| format!("{}{}", if amount > 0 { "+" } else { "" }, amount_in_words(name, amount));
    listed(change.entries().map(signed), "nothing")
}

/// What an entry gave that its `reversal` doesn't take back. `records` are all of the entry's.
pub fn kept(reversal: &Record, records: &[Record], with_unlocks: bool) -> Vec<String> {
    let mut kept = Vec::new();
    let mut energy = reversal.event.energy_change();
    let is_taken = |unlock| matches!(&reversal.event, Event::Reversed(made) if made.items.contains(unlock));
    for Record { seq, event, .. } in records {
        match event {
            _ if with_unlocks => {}
            Event::Unlocked { unlock, .. } if !is_taken(unlock) => kept.push(unlock.to_string()),
            Event::Granted(Transferred { progress, .. })
            | Event::Transacted(Transferred { progress, .. })
            | Event::Settled(Settlement { progress, .. })
            | Event::Accepted(Acceptance { progress, .. }) => kept.extend(self::progress(progress)),
            _ => {}
        }
        if *seq < reversal.seq
            && matches!(
                event,
                Event::Granted(_)
                    | Event::Spent(_)
                    | Event::Transacted(_)
                    | Event::Reversed(_)
                    | Event::Reinstated(_)
            )
        {
            energy += event.energy_change();
        }
    }
    if energy > 0 {
        kept.push(format!("what they did with {energy} energy, which is already used"));
    }
    kept
}
