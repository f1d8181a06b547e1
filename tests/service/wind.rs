//! Wind moves: a roll is learnt only by committing to it.

use serde_json::{Value, json};
use umpire_api::{Role, StartAnswer};
use umpire_core::Seed;
use umpire_games::wind::rolls;

use crate::harness::{Answer, Mode, Player, Site};

fn submit(player: &Player, start: &StartAnswer, choices: &[&str]) -> Answer {
    let inputs: Vec<_> =
        (1..).zip(choices).map(|(round, choice)| json!({"at": 100 * round, "do": choice})).collect();
    player.client.post("/v1/replays", &json!({"ticket": start.ticket, "inputs": inputs}))
}

fn hidden_seed(receipt: &Value) -> Seed {
    receipt["hidden_seed"].as_str().unwrap().parse().unwrap()
}

/// Every list of up to six choices.
fn all_choices() -> impl Iterator<Item = Vec<&'static str>> {
    (0..=6).flat_map(|length| {
        (0..1 << length)
            .map(move |bits: usize| (0..length).map(|at| ["steady", "push"][bits >> at & 1]).collect())
    })
}

/// Tries every move that commits nothing more. The answers may depend on the committed rolls, and on no others.
#[test]
fn no_sequence_of_moves_reveals_a_roll_before_it_is_committed() {
    let site = Site::new(Mode::Alone).config("[limits]\nburst = 100000").start();
    let committed = ["steady", "push"];
    let mut seen: [Vec<([bool; 5], Vec<String>)>; 2] = Default::default();
    let is_varied = |seen: &Vec<([bool; 5], _)>| {
        (2..5).all(|round| seen.iter().any(|(rolls, _)| rolls[round] != seen[0].0[round]))
    };
    for number in 0.. {
        let player = site.player(&format!("player-{number}"));
        let start = player.start_wind();
        let slipped = player.commit(&start, &committed).ok()["slipped"] == true;
        let heads = site.heads();
        let commits_more = |choices: &Vec<&str>| {
            !slipped && (3..=5).contains(&choices.len()) && choices.starts_with(&committed)
        };
        let answers = all_choices().filter(|choices| !commits_more(choices)).map(|choices| {
            let answer = player.commit(&start, &choices);
            assert_eq!(answer.status == 200, committed.starts_with(&choices), "{choices:?}");
            answer.text()
        });
        let answers: Vec<_> = answers.collect();
        assert_eq!(site.heads(), heads);

        let rolls = rolls(&hidden_seed(&submit(&player, &start, &committed).ok()));
        assert_eq!(slipped, !rolls[1]);
        let alike = &mut seen[usize::from(slipped)];
        assert!(alike.iter().all(|(_, earlier)| *earlier == answers));
        alike.push((rolls, answers));
        if seen.iter().all(is_varied) {
            break;
        }
    }
}

#[test]
fn a_session_resumes_after_a_crash_and_its_hidden_seed_is_in_no_answer_until_it_is_settled() {
    let mut site = Site::new(Mode::Nats).start();
    let (player, admin) = (site.player("ada"), site.staff(Role::Admin));
    let request = json!({"request_id": "a", "game": "wind", "setup": {"watch": "starter"}});
    let start = player.start(request.clone());
    assert_eq!(start.seed, None);
    let choices = ["steady", "steady", "steady", "steady", "push"];
    let moved = player.commit(&start, &choices).ok();
    site.kill();
    site.restart();

    let resumed = player.session(&start);
    assert_eq!((&resumed["status"], &resumed["choices"]), (&json!("open"), &json!(choices)));
    assert_eq!(serde_json::from_value::<StartAnswer>(resumed).unwrap(), start);
    assert_eq!(player.commit(&start, &choices).ok(), moved);
    player.commit(&start, &["steady"; 5]).refused(409, "conflict");

    let session = format!("/v1/sessions/{}", start.session);
    let paths = [&session, &format!("{session}/events"), "/v1/players/ada", "/v1/players/ada/events"];
    let shard = ["/v1/shards/0", "/v1/shards/0/sessions", "/v1/shards/0/log", "/metrics"];
    let everything = || -> String {
        let answers =
            paths.iter().chain(&shard).map(|path| admin.get(path)).chain([player.try_start(request.clone())]);
        answers.map(|answer| answer.text() + &hex::encode(answer.bytes)).collect()
    };
    let unsettled = everything();
    let receipt = submit(&player, &start, &choices).ok();
    let hidden = hidden_seed(&receipt);
    assert_eq!((&receipt["status"], &receipt["outcome"]["score"]), (&json!("verified"), &moved["tension"]));
    assert_eq!(hidden.commitment(), start.commitment);
    assert!(!unsettled.contains(&hidden.to_string()));
    assert!(everything().contains(&hidden.to_string()));
}

#[test]
fn a_replay_that_strays_from_its_moves_settles_the_session_unpaid() {
    let site = Site::new(Mode::Nats).start();
    let strays: [(&[&str], &[&str]); 2] = [(&["push"], &["steady"; 5]), (&[], &["steady", "push"])];
    for (number, (committed, played)) in strays.into_iter().enumerate() {
        let player = site.player(&format!("player-{number}"));
        let start = player.start_wind();
        player.commit(&start, committed).ok();
        let receipt = submit(&player, &start, played).ok();
        assert_eq!((&receipt["reason"], &receipt["payment"]), (&json!("move_mismatch"), &json!("none")));

        // The receipt has shown the rolls, so there is no second try.
        player.commit(&start, &[committed, &["push"]].concat()).refused(409, "conflict");
        submit(&player, &start, committed).refused(409, "conflict");
        assert_eq!(player.standing()["cash_cents"], 0);
    }
}
