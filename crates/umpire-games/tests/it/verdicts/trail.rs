//! The trail decides nothing, and names the first point that differs.

use umpire_core::{Claim, Play, StateHash, Status, TrailPoint, Verdict};
use umpire_games::rhythm::{MANIFEST, Rhythm};

use super::plays::song;

fn verdict(score: i64, trail: &[TrailPoint]) -> Verdict {
    let (mut replay, mut claim) = (song(), Claim::new(score));
    claim.trail = Some(trail.to_vec());
    replay.claim = Some(claim);
    umpire_core::verify(umpire_games::catalogue(), &replay).unwrap()
}

/// Checks the time, claimed score and simulated score of the first difference.
#[track_caller]
fn check(trail: &[(u32, i64)], expected: Option<(u32, i64, i64)>) {
    let trail: Vec<_> = trail.iter().map(|&(at, score)| TrailPoint::new(at, score, None)).collect();
    let found = verdict(999, &trail).mismatch.unwrap().first_difference;
    assert_eq!(found.map(|found| (found.claimed.at, found.claimed.score, found.simulated.score)), expected);
}

/// The true state once the first `inputs` are in and time has reached `at`.
fn hash(inputs: usize, at: u32) -> Option<StateHash> {
    let replay = song();
    let mut game = Rhythm::new(&replay.seed, replay.setup.parse().unwrap()).unwrap();
    replay.inputs.resolved(&MANIFEST)[..inputs].iter().for_each(|input| game.apply(input).unwrap());
    game.advance(at);
    Some(game.state_hash())
}

#[test]
fn a_false_trail_does_not_reject_a_true_claim() {
    assert_eq!(verdict(200, &[TrailPoint::new(0, 77, Some(StateHash([0; 8])))]).status, Status::Verified);
}

#[test]
fn a_true_trail_does_not_save_a_false_claim() {
    check(&[], None);
    check(&[(0, 0), (1_499, 0), (1_500, 100), (1_500, 100), (2_250, 200), (u32::MAX, 200)], None);
}

#[test]
fn a_point_holds_everything_up_to_and_at_its_millisecond() {
    check(&[(1_499, 100)], Some((1_499, 100, 0)));
    check(&[(1_500, 0)], Some((1_500, 0, 100)));
}

#[test]
fn the_earliest_difference_is_named_in_whatever_order_the_points_come() {
    check(&[(9_000, 999), (2_250, 250), (1_500, 100)], Some((2_250, 250, 200)));
    let detail = verdict(999, &[TrailPoint::new(2_250, 250, None)]).detail.unwrap();
    assert_eq!(
        detail,
        "claimed 999, simulated 200; the trail first differs at 2250 ms: claimed score 250, simulated 200"
    );
}

#[test]
fn a_hash_shows_a_difference_before_the_score_does() {
    // This client failed to count the Misses between 2,250 and 9,000 ms.
    let (stale, truth) = (hash(2, 2_250), hash(2, 9_000));
    let trail = [TrailPoint::new(1_500, 100, hash(1, 1_500)), TrailPoint::new(9_000, 200, stale)];
    let verdict = verdict(999, &trail);
    let found = verdict.mismatch.unwrap().first_difference.unwrap();
    assert_eq!((found.claimed, found.simulated), (trail[1], TrailPoint::new(9_000, 200, truth)));
    let states = format!("claimed state {}, simulated {}", stale.unwrap(), truth.unwrap());
    assert!(verdict.detail.unwrap().ends_with(&states));
}
