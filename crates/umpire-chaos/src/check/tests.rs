//! A small sound run, with one fault planted at a time.

use serde_json::{Value, json};

use super::{Breach::*, *};

/// One player: a grant of 100 coins, then songs `s1` to `s3` for 10 each, and `w`, a Wind Session that was forged.
struct Run {
    told: Told,
    records: Vec<Value>,
}

fn coins(count: i64) -> Value {
    json!({"coins": count, "cash_cents": 0, "xp": 0, "food": []})
}

impl Run {
    fn sound() -> Self {
        let mut run = Self { told: Told::default(), records: Vec::new() };
        run.record("granted", "g", json!({"request_id": "g", "change": {"amounts": coins(100)}}));
        let change = Some(Amounts::of(&coins(100)));
        run.told.transfers.push(ToldTransfer { player: "ann".into(), request_id: "g".into(), change });
        run.song("s1", 0);
        run.song("s2", 10);
        run.song("s3", 10);
        run.told.replays[2].heard = Heard::Queued;
        run.play("w", None, true);
        run.record("moved", "w", json!({"choices": ["push"]}));
        run.told.moves.push(ToldMove { session: "w".into(), choices: vec!["push".into()] });
        run.shows(130);
        run
    }

    fn record(&mut self, kind: &str, session: &str, mut record: Value) {
        (record["kind"], record["session"], record["player"]) = (kind.into(), session.into(), "ann".into());
        record["at"] = 1_000.into();
        self.records.push(record);
    }

    fn play(&mut self, id: &str, energy: Option<i64>, forged: bool) {
        let charge = energy.map(|spent| json!({"energy_spent": spent}));
        self.record("started", id, json!({"rewarded": true, "charge": charge}));
        self.told.starts.push(ToldStart {
            player: "ann".into(),
            request_id: id.into(),
            session: id.into(),
            rewarded: true,
            energy_spent: energy.unwrap_or(0),
        });
        let (status, reason, payment, reward) = if forged {
            ("rejected", Some("score_mismatch"), "none", 0)
        } else {
            ("verified", None, "paid", 10)
        };
        let mut verdict = json!({"status": status, "reason": reason, "outcome": {"score": 5}});
        self.record("settled", id, json!({"inputs": [], "hidden_seed": "ab", "verdict": verdict}));
        (verdict["session"], verdict["hidden_seed"]) = (id.into(), "ab".into());
        (verdict["payment"], verdict["reward"]) = (payment.into(), coins(reward));
        let heard = Heard::Receipt(verdict.to_string());
        self.told.replays.push(ToldReplay {
            session: id.into(),
            inputs: digest(&[]),
            score: 5,
            forged,
            heard,
        });
    }

    fn pay(&mut self, id: &str) {
        self.record("paid", id, json!({"payout": {"amounts": coins(10), "rules": []}}));
    }

    fn song(&mut self, id: &str, energy: i64) {
        self.play(id, Some(energy), false);
        self.pay(id);
    }

    /// The player route agrees with a faulty ledger, so that only the planted fault is found.
    fn shows(&mut self, count: i64) {
        self.told.wallets = vec![("ann".into(), Amounts::of(&coins(count)))];
    }

    fn lose(&mut self, id: &str, kinds: &[&str]) {
        self.records
            .retain(|record| record["session"] != id || !kinds.iter().any(|kind| record["kind"] == *kind));
    }

    fn find(&mut self, id: &str, kind: &str) -> &mut Value {
        self.records.iter_mut().find(|record| record["session"] == id && record["kind"] == kind).unwrap()
    }

    fn repeat(&mut self, id: &str, kind: &str) {
        let record = self.find(id, kind).clone();
        self.records.push(record);
    }
}

/// `wallet` is the player's coins once the fault is planted.
#[track_caller]
fn finds(expected: &[Breach], wallet: i64, plant: impl FnOnce(&mut Run)) {
    let mut run = Run::sound();
    plant(&mut run);
    run.shows(wallet);
    let export: String = run.records.iter().map(|record| format!("{record}\n")).collect();
    let findings = check(&run.told, &Books::read(export.as_bytes()).unwrap());
    assert_eq!(findings.0.keys().copied().collect::<Vec<_>>(), expected, "{findings:?}");
}

#[test]
fn a_sound_run_has_no_findings() {
    finds(&[], 130, |_| {});
}

#[test]
fn a_double_payment_is_caught() {
    finds(&[PaidTwice], 140, |run| run.pay("s1"));
    finds(&[PaidTwice], 230, |run| run.repeat("g", "granted"));
    finds(&[PaidTwice], 130, |run| {
        for id in ["s1", "s2"] {
            run.find(id, "paid")["payout"]["rules"] = json!([{"rule": "first_clear", "level": 1}]);
        }
    });
}

#[test]
fn a_double_record_is_caught() {
    finds(&[RecordedTwice], 130, |run| run.repeat("s1", "settled"));
    finds(&[RecordedTwice], 130, |run| run.told.starts[1].request_id = "s1".into());
}

#[test]
fn every_loss_is_caught() {
    finds(&[LostReceipt], 120, |run| run.lose("s1", &["settled", "paid"]));
    finds(&[LostAcceptedReplay], 120, |run| run.lose("s3", &["settled", "paid"]));
    finds(&[LostReward], 120, |run| run.lose("s3", &["paid"]));
    finds(&[LostStart], 130, |run| run.lose("w", &["started"]));
    finds(&[LostMove], 130, |run| run.lose("w", &["moved"]));
    finds(&[LostTransfer], 30, |run| run.lose("g", &["granted"]));
}

#[test]
fn an_exceeded_cap_is_caught() {
    finds(&[CapExceeded], 140, |run| run.song("s4", 10));
    finds(&[CapExceeded], 130, |run| {
        run.find("s2", "started")["charge"]["energy_spent"] = 0.into();
        run.told.starts[1].energy_spent = 0;
    });
    finds(&[], 140, |run| {
        run.song("s4", 0);
        run.find("s4", "started")["at"] = DAY_MS.into();
    });
}

#[test]
fn an_answer_that_differs_from_the_ledger_is_caught() {
    finds(&[AnswerDiffers], 131, |run| run.find("s1", "paid")["payout"]["amounts"] = coins(11));
    finds(&[AnswerDiffers], 131, |run| run.find("g", "granted")["change"]["amounts"] = coins(101));
    finds(&[AnswerDiffers], 130, |run| run.told.starts[0].rewarded = false);
    finds(&[AnswerDiffers], 130, |run| run.told.replays[0].heard = Heard::Conflict);
    finds(&[AnswerDiffers], 130, |run| {
        run.told.replays.push(ToldReplay { inputs: 1, ..run.told.replays[0].clone() });
    });
    finds(&[WalletDiffers], 131, |_| {});
}

#[test]
fn a_paid_forgery_and_paid_practice_are_caught() {
    finds(&[WrongVerdict, UnearnedPayment], 130, |run| run.told.replays[0].forged = true);
    finds(&[UnearnedPayment], 130, |run| {
        run.find("s1", "started")["rewarded"] = false.into();
        run.told.starts[0].rewarded = false;
    });
}

#[test]
fn what_nobody_asked_for_is_caught() {
    finds(&[NeverAskedFor], 130, |run| run.record("started", "x", json!({})));
    finds(&[NeverAskedFor], 130, |run| run.record("undecodable", "", json!({})));
    finds(&[NeverAskedFor], 130, |run| run.told.transfers[0].change = None);
    finds(&[NeverAskedFor], 130, |run| run.told.replays[2].inputs = 1);
}

#[test]
fn a_prize_that_is_paid_twice_or_never_is_caught() {
    let close = |run: &mut Run, payments: usize| {
        run.told.periods.push(ToldPeriod { id: "p".into(), sessions: vec!["s1".into()], reversed: None });
        run.record("period_closed", "", json!({"period": "p"}));
        (0..payments)
            .for_each(|_| run.record("prize_paid", "s1", json!({"change": {"amounts": coins(1_000)}})));
    };
    finds(&[], 1_130, |run| close(run, 1));
    finds(&[WrongPrize], 130, |run| close(run, 0));
    finds(&[WrongPrize], 2_130, |run| close(run, 2));
    finds(&[WrongPrize], 1_130, |run| {
        close(run, 1);
        run.repeat("", "period_closed");
    });
}
