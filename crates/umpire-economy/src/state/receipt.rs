//! What a client is told of a settled session.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use umpire_core::{GameId, Mismatch, Outcome, Reason, Seed, SessionId, Status, named_enum};
use umpire_games::economy::Unlock;

use crate::{EntryState, Money, events::Settlement};

named_enum!(
    /// What became of a session's reward.
    Payment as "payment" {
        Paid = "paid",
        /// Waiting for review.
        Held = "held",
        Reversed = "reversed",
        /// There was nothing to pay.
        None = "none",
    }
);

/// What a session earned.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reward {
    pub coins: i64,
    pub xp: i64,
    pub cash_cents: i64,
    /// How many of each food.
    pub food: BTreeMap<String, i64>,
    /// How much of each of the studio's own assets.
    #[serde(default)]
    pub assets: BTreeMap<String, i64>,
    /// The pets and songs that it unlocked.
    pub unlocks: Vec<String>,
}

/// The final word on a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub session: SessionId,
    #[schemars(with = "umpire_core::GameName")]
    pub game: GameId,
    pub status: Status,
    pub reason: Option<Reason>,
    pub detail: Option<String>,
    pub outcome: Outcome,
    /// Only for `score_mismatch`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<Box<Mismatch>>,
    /// Its BLAKE3 hash is the start's `commitment`.
    pub hidden_seed: Seed,
    /// False for practice.
    pub rewarded: bool,
    pub reward: Reward,
    pub payment: Payment,
}

impl EntryState {
    /// What became of the reward, as a receipt puts it.
    pub fn payment(&self) -> Payment {
        match self.money {
            Money::None | Money::Denied => Payment::None,
            Money::Held => Payment::Held,
            Money::Paid => Payment::Paid,
            Money::Reversed => Payment::Reversed,
        }
    }

    /// The receipt, if settled.
    pub fn into_receipt(self, game: GameId, rewarded: bool) -> Option<Receipt> {
        let payment = self.payment();
        let (_, Settlement { session, hidden_seed, verdict, .. }) = self.settled?;
        let names = self.unlocks.iter().filter_map(Unlock::name_in_receipt).map(str::to_owned);
        let mut reward = Reward { unlocks: names.collect(), ..Reward::default() };
        if payment != Payment::None {
            let amounts = self.payout.amounts;
            (reward.coins, reward.xp, reward.cash_cents) = (amounts.coins, amounts.xp, amounts.cash_cents);
            reward.food = amounts.food.into_iter().collect();
            reward.assets = amounts.assets;
        }
        let (status, reason, detail, mismatch) = match verdict.reason.filter(|_| self.accepted) {
            Some(reason) => {
                (Status::Verified, None, Some(format!("accepted after being rejected as {reason}")), None)
            }
            // The error and its line are for staff.
            None if verdict.reason == Some(Reason::RulesFault) => {
                let detail = "the game's rules failed on this play, so it has been put up for review";
                (verdict.status, verdict.reason, Some(detail.to_owned()), None)
            }
            None => (verdict.status, verdict.reason, verdict.detail, verdict.mismatch),
        };
        let outcome = self.accepted_outcome.unwrap_or(verdict.outcome);
        Some(Receipt {
            session,
            game,
            status,
            reason,
            detail,
            outcome,
            mismatch,
            hidden_seed,
            rewarded,
            reward,
            payment,
        })
    }
}
