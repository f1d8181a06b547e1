use umpire_core::Seed;
use umpire_games::bubble::{Ammo, Angle, Attempt, Colour, Goal, Level, Move, Special, solve};

#[test]
fn the_solver_swaps_for_the_shot_that_clears_more() {
    let level = Level::new(1, Goal::ClearAll, 9, 0, "A.....PPP".parse().unwrap());
    let (apple, pizza) = (Ammo::Plain(Colour::Apple), Ammo::Plain(Colour::Pizza));
    for (queue, swaps) in [([apple, pizza], true), ([pizza, apple], false)] {
        let mut deals = (0..100).map(|seed| Attempt::new(&Seed::from_number(seed), 1, level));
        let mut attempt = deals.find(|attempt| attempt.queue() == queue).unwrap();
        let Move { swap, angle } = solve(&attempt);
        assert_eq!(swap, swaps);
        if swap {
            attempt.swap();
        }
        assert_eq!(attempt.shoot(angle).unwrap().popped.len(), 4);
    }
}

#[test]
fn the_solver_nearly_always_aims_at_the_centre_of_the_widest_run_to_its_cell() {
    let mut positions = super::positions(1..=50);
    positions.retain(|attempt| !attempt.queue().contains(&Ammo::Special(Special::Fire)));
    let centred = positions.iter().filter(|attempt| {
        let chosen = solve(attempt).angle;
        let (goal, angles) = (attempt.aim(chosen).landed, Angle::all().collect::<Vec<_>>());
        let runs = angles.split(|&angle| attempt.aim(angle).landed != goal);
        let widest = runs.min_by_key(|run| std::cmp::Reverse(run.len())).unwrap();
        widest[0].tenths().midpoint(widest[widest.len() - 1].tenths()) == chosen.tenths()
    });
    // The rest are runs narrower than the step between its probes.
    let centred = centred.count();
    assert!(100 * centred >= 90 * positions.len(), "{centred} of {}", positions.len());
}
