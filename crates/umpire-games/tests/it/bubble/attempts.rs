//! Score, ceiling, goals, stars and the queue.

use proptest::{collection::vec, prelude::*};
use umpire_core::Seed;
use umpire_games::bubble::{
    Ammo, Angle, Attempt,
    AttemptEnd::{Failed, Won},
    Cell, Cells, Colour,
    Goal::{self, ClearAll, LimitedShots, Rescue, ScoreTarget},
    LEVELS, Level, Special,
};

use super::{angle, board};

/// An attempt whose first two bubbles are apples.
fn attempt(goal: Goal, shots: u32, target: u32, rows: &str) -> Attempt {
    let level = Level::new(1, goal, shots, target, board(rows));
    let mut deals = (0..1_000).map(|seed| Attempt::new(&Seed::from_number(seed), 1, level));
    deals.find(|attempt| attempt.queue() == [Ammo::Plain(Colour::Apple); 2]).unwrap()
}

fn points(attempt: &mut Attempt, tenths: i32) -> u32 {
    attempt.shoot(angle(tenths)).unwrap().points
}

/// Shoots where nothing is struck or touched.
fn waste(attempt: &mut Attempt) {
    let taken = attempt.board().occupied().grown();
    let harmless = Angle::all().find(|&angle| {
        let landed = attempt.aim(angle).landed;
        !taken.contains(landed) && landed.row() == 0
    });
    attempt.shoot(harmless.unwrap());
}

/// Wins on the third shot of `budget`, in a game of apples alone.
fn won_in_three(budget: u32) -> Attempt {
    let mut attempt = attempt(ScoreTarget, budget, 30, "....AA...");
    waste(&mut attempt);
    waste(&mut attempt);
    attempt.shoot(angle(0));
    assert_eq!(attempt.end(), Some(Won));
    attempt
}

#[test]
fn bct_bubble_score_001_matches_drops_and_banks_score_by_the_table() {
    let rows = [
        ("P...A....", 0, 0),
        ("P...AA...", 0, 30),
        ("P...AAA..", 0, 50),
        ("P...AAAA.", 0, 80),
        ("P...AAAAA", 0, 120),
        ("P.AAAAAAA", 0, 120),
        ("P...AA... .....SS.", 0, 50),
        ("P...AA...", 330, 45),
    ];
    for (rows, tenths, expected) in rows {
        assert_eq!(points(&mut attempt(ClearAll, 20, 0, rows), tenths), expected, "{rows}");
    }
}

#[test]
fn a_special_that_pops_fewer_than_three_scores_ten_each() {
    for (rows, expected) in [("A........", 10), ("A..A.....", 20)] {
        let level = Level::new(21, ClearAll, 20, 0, board(rows));
        let mut deals = (0..1_000).map(|seed| Attempt::new(&Seed::from_number(seed), 1, level));
        let mut attempt = deals.find(|attempt| attempt.queue()[0] == Ammo::Special(Special::Bomb)).unwrap();
        assert_eq!(points(&mut attempt, 0), expected);
    }
}

#[test]
fn bct_bubble_combo_001_each_popping_shot_in_a_row_adds_a_quarter() {
    let rows = "AA.AA..AA";
    let mut unbroken = attempt(ClearAll, 20, 0, rows);
    assert_eq!([0, -175, 175].map(|tenths| points(&mut unbroken, tenths)), [30, 37, 45]);
    let mut broken = attempt(ClearAll, 20, 0, rows);
    assert_eq!([0, 0, 175].map(|tenths| points(&mut broken, tenths)), [30, 0, 30]);
}

#[test]
fn bct_bubble_ceiling_001_the_ceiling_drops_after_every_fifth_shot() {
    let mut attempt = Attempt::new(&Seed::from_number(0), 1, Level::get(3).unwrap());
    for shot in 1..=10 {
        assert_eq!(attempt.shots_until_drop(), 5 - (shot - 1) % 5);
        let dropped = attempt.shoot(angle(if shot % 2 == 0 { 170 } else { -170 })).unwrap().ceiling_dropped;
        assert_eq!((dropped, u32::from(attempt.ceiling())), (shot % 5 == 0, shot / 5));
    }
}

/// A pillar of `rows` items under an apple, down the middle.
fn pillar(rows: usize) -> String {
    let below = ["...*....", "....*...."].into_iter().cycle().take(rows);
    ["....A...."].into_iter().chain(below).collect::<Vec<_>>().join(" ")
}

#[test]
fn bct_bubble_fail_001_landing_in_row_12_fails() {
    for (rows, end) in [(10, None), (11, Some(Failed))] {
        let mut attempt = attempt(ClearAll, 20, 0, &pillar(rows));
        let shot = attempt.shoot(angle(0)).unwrap();
        assert_eq!((usize::from(shot.flight.landed.row()), shot.end), (rows + 1, end));
    }
}

#[test]
fn the_ceiling_can_push_an_item_over_the_line() {
    let mut attempt = attempt(Rescue, 20, 0, &pillar(11));
    let ends = [(); 5].map(|()| {
        let past_the_pillar = Angle::all().find(|&angle| attempt.aim(angle).landed.row() <= 2);
        attempt.shoot(past_the_pillar.unwrap()).unwrap().end
    });
    assert_eq!(ends, [None, None, None, None, Some(Failed)]);
    assert_eq!((attempt.shoot(angle(0)), attempt.outcome().stars), (None, 0));
}

#[test]
fn bct_bubble_win_001_an_empty_board_wins_every_goal() {
    for goal in [ClearAll, LimitedShots, ScoreTarget] {
        let mut attempt = attempt(goal, 20, 9_999, "....AA...");
        let shot = attempt.shoot(angle(0)).unwrap();
        assert_eq!((shot.end, shot.bonus, attempt.score()), (Some(Won), 200, 230));
    }
}

#[test]
fn running_out_of_shots_fails_unless_the_last_one_wins() {
    for (rows, end) in [("P...AA...", Failed), ("....AA...", Won)] {
        assert_eq!(attempt(LimitedShots, 1, 0, rows).shoot(angle(0)).unwrap().end, Some(end));
    }
}

#[test]
fn a_score_target_is_met_before_bonuses() {
    for (target, end) in [(30, Some(Won)), (31, None)] {
        assert_eq!(attempt(ScoreTarget, 20, target, "P...AA...").shoot(angle(0)).unwrap().end, end);
    }
}

#[test]
fn a_rescue_is_won_when_every_item_has_dropped() {
    for (rows, end) in [("P...AA... .....*..", Some(Won)), ("P...AA... *....*..", None)] {
        assert_eq!(attempt(Rescue, 20, 0, rows).shoot(angle(0)).unwrap().end, end);
    }
}

#[test]
fn bct_bubble_star_001_stars_need_50_and_70_percent_of_the_budget_left() {
    assert_eq!([3, 5, 6, 9, 10].map(|budget| won_in_three(budget).outcome().stars), [1, 1, 2, 2, 3]);
}

#[test]
fn exactly_one_shot_left_earns_100() {
    assert_eq!([3, 4, 5].map(|budget| won_in_three(budget).score()), [230, 330, 230]);
}

#[test]
fn a_win_on_the_fifth_shot_comes_before_the_ceiling_and_on_the_sixth_does_not() {
    // Three shots at one place pop each other and leave the board as it was.
    for (wasted, bonus) in [(4, 200), (5, 0)] {
        let mut attempt = attempt(Rescue, 20, 0, "....AA... .....*..");
        (0..wasted).for_each(|_| assert_eq!(attempt.shoot(angle(-180)).unwrap().end, None));
        let shot = attempt.shoot(angle(0)).unwrap();
        assert_eq!((shot.end, shot.bonus, shot.ceiling_dropped), (Some(Won), bonus, false));
    }
}

#[test]
fn the_queue_holds_five_specials_in_100_and_the_colours_evenly() {
    let level = Level::new(41, ClearAll, 20, 0, board("AAAAAAAPC"));
    let drawn: Vec<Ammo> =
        (0..20_000).flat_map(|seed| Attempt::new(&Seed::from_number(seed), 1, level).queue()).collect();
    let count = |ammo| drawn.iter().filter(|&&other| other == ammo).count();
    for &special in Special::ALL {
        assert!(count(Ammo::Special(special)).abs_diff(500) < 80, "{special}");
    }
    for colour in [Colour::Apple, Colour::Pizza, Colour::Cupcake] {
        assert!(count(Ammo::Plain(colour)).abs_diff(12_667) < 300, "{colour}");
    }
}

/// The cells that reach row 0, found by distance and not by the engine's bit shifts.
fn hanging(occupied: Cells) -> Cells {
    let mut held: Vec<Cell> = occupied.filter(|cell| cell.row() == 0).collect();
    let mut next = 0;
    while let Some((x, y)) = held.get(next).map(|cell| cell.centre(0)) {
        let touches = |cell: &Cell| (cell.centre(0).0 - x).pow(2) + (cell.centre(0).1 - y).pow(2) <= 41 * 41;
        held.extend((occupied - held.iter().copied().collect()).filter(touches));
        next += 1;
    }
    held.into_iter().collect()
}

#[test]
fn a_floating_bubble_is_noticed() {
    assert_eq!(hanging(board("A........ A......P").occupied()), board("A........ A.......").occupied());
}

proptest! {
    #![proptest_config(crate::seeded(1_000))]

    #[test]
    fn bubbles_are_conserved_nothing_floats_and_the_queue_follows_the_board(
        seed: [u8; 32],
        number in prop_oneof![1..=60_u16, 1..=LEVELS],
        moves in vec((any::<bool>(), -800..=800), 60),
    ) {
        let level = Level::get(number).unwrap();
        let mut attempt = Attempt::new(&Seed(seed), 1, level);
        let mut gone = 0;
        for (swap, tenths) in moves {
            if swap {
                attempt.swap();
            }
            let (before, [current, next]) = (*attempt.board(), attempt.queue());
            let Some(shot) = attempt.shoot(angle(tenths)) else { break };
            let after = attempt.board();
            gone += shot.popped.len() + shot.dropped.len();
            prop_assert_eq!(level.board.occupied().len() + attempt.shots(), after.occupied().len() + gone);
            prop_assert_eq!(hanging(after.occupied()), after.occupied());
            prop_assert!((shot.popped & before.items()).is_empty());
            prop_assert_eq!((shot.bubble, attempt.queue()[0]), (current, next));
            prop_assert!(after.occupied().is_empty() || match attempt.queue()[1] {
                Ammo::Plain(colour) => !after.of(colour).is_empty(),
                Ammo::Special(special) => level.specials().contains(&special),
            }, "drew {}", attempt.queue()[1]);
        }
        prop_assert!(attempt.end().is_some());
    }
}
