//! Flight and landing, on boards drawn as text.

use umpire_core::InputError;
use umpire_games::bubble::{
    Ammo, Angle, Board, Cell, Cells,
    Colour::{Apple, Pizza},
    Flight,
    Special::{Bomb, Fire, Rainbow, Star},
};

use super::{angle, board, cell};

fn fly(rows: &str, tenths: i32) -> Flight {
    Flight::solve(board(rows).occupied(), 0, angle(tenths))
}

/// Shoots `ammo` straight up, and checks the board that is left and how many popped and dropped.
#[track_caller]
fn check(before: &str, ammo: Ammo, after: &str, popped: u32, dropped: u32) {
    let mut left = board(before);
    let impact = left.land(ammo, &fly(before, 0));
    assert_eq!(
        (left.rows().join(" ").as_str(), impact.popped.len(), impact.dropped.len()),
        (after, popped, dropped)
    );
}

#[test]
fn bct_bubble_aim_001_the_angle_aims_the_launcher() {
    // 160 px across in 490 up is 18.1 degrees.
    for (tenths, col) in [(-180, 0), (-47, 3), (0, 4), (47, 5), (180, 8)] {
        let flight = fly("", tenths);
        assert_eq!((flight.landed, flight.struck, flight.banked), (cell(0, col), None, false));
    }
    assert_eq!(
        [-801, 801].map(Angle::new),
        [-801, 801].map(|angle| Err(InputError(format!("angle {angle} is not within -800 to 800"))))
    );
}

#[test]
fn a_shot_reflects_at_the_walls() {
    assert!(fly("", 181).banked && fly("", -181).banked);
    let flight = fly("", 450);
    assert_eq!(flight.path(), [(18_000, 51_000), (34_000, 35_000), (2_000, 3_000), (3_000, 2_000)]);
    // 490 * sqrt(2) px at 1.5 px a millisecond.
    assert_eq!((flight.landed, flight.duration_ms), (cell(0, 0), 462));
}

#[test]
fn bct_bubble_attach_001_a_shot_stops_34_px_from_a_bubble_and_snaps_beside_it() {
    let flight = fly("....A....", 0);
    assert_eq!((flight.path()[1], flight.duration_ms), ((18_000, 5_400), 304));
    assert_eq!(fly("....A....", 10).landed, cell(1, 4));
    assert_eq!(fly("....A....", -10).landed, cell(1, 3));
    check("....A....", Ammo::Plain(Pizza), "....A.... ...P....", 0, 0);
}

#[test]
fn a_tie_between_landing_cells_goes_to_the_left() {
    assert_eq!(fly("....A....", 0).landed, cell(1, 3));
    // After two drops, 45 degrees ends at x = 80 or 280, midway between two cells.
    let landed = |tenths| Flight::solve(Cells::NONE, 2, angle(tenths)).landed;
    assert_eq!([landed(450), landed(-450)], [cell(0, 1), cell(0, 6)]);
}

#[test]
fn of_two_bubbles_struck_at_once_the_smaller_column_counts() {
    let flight = fly("...AAA... ...AA...", 0);
    assert_eq!((flight.struck, flight.landed), (Some(cell(1, 3)), cell(2, 4)));
}

#[test]
fn a_shot_passes_through_a_gap_of_one_cell() {
    let flight = fly("AAAA.AAAA", 0);
    assert_eq!((flight.struck, flight.landed), (None, cell(0, 4)));
}

#[test]
fn bct_bubble_match_001_three_of_a_colour_pop_and_two_do_not() {
    check("P...A....", Ammo::Plain(Apple), "P...A.... ...A....", 0, 0);
    check("P..AA.A..", Ammo::Plain(Apple), "P.....A..", 3, 0);
}

#[test]
fn neighbours_do_not_wrap_round_the_edges() {
    for cell in Cells::ALL {
        let (x, y) = cell.centre(0);
        let touches =
            |other: &Cell| (other.centre(0).0 - x).abs() <= 40 && (other.centre(0).1 - y).abs() <= 35;
        assert_eq!(Cells::from(cell).grown(), Cells::ALL.filter(touches).collect());
    }
    assert_eq!((Cell::new(1, 8), Cell::new(13, 0), Cells::ALL.len()), (None, None, 111));
}

#[test]
fn bct_bubble_drop_001_what_loses_its_hold_on_row_0_falls() {
    check("S...AA... .....PP. ......*..", Ammo::Plain(Apple), "S........", 3, 3);
    check("....AA.S. .....PP.", Ammo::Plain(Apple), ".......S. .....PP.", 3, 0);
}

#[test]
fn rainbow_joins_the_largest_group_and_ties_go_by_colour_order() {
    let rainbow = Ammo::Special(Rainbow);
    check("..AA.PPP.", rainbow, "..AA.....", 4, 0);
    check("..SS.PP..", rainbow, "..SS.....", 3, 0);
    check("...S.P...", rainbow, "...SPP...", 0, 0);
    check("C.......S", rainbow, "C...S...S", 0, 0);
}

#[test]
fn star_pops_every_bubble_of_the_colour_it_takes() {
    check("P.PP.A.AP .......S", Ammo::Special(Star), ".....A.A. .......S", 5, 0);
    check("C.......S", Ammo::Special(Star), "C........", 2, 0);
}

#[test]
fn bomb_pops_within_one_row_and_column_but_spares_items() {
    check("AAAAAAAAA PPPP*PPP", Ammo::Special(Bomb), "AAAAAAAAA PPP.*.PP", 3, 0);
    check("A........", Ammo::Special(Bomb), "A........", 1, 0);
}

#[test]
fn fire_pops_the_struck_row_or_else_row_0() {
    check("AAAAAAAAA PS*BGCPS ........A", Ammo::Special(Fire), "AAAAAAAAA ..*.....", 8, 1);
    check("AP.....SB *.......", Ammo::Special(Fire), "", 5, 1);
}

#[test]
fn text_that_is_no_board_is_refused() {
    for bad in ["AAAA", "AAAAAAAAA AAAAAAAAA", "AAAAxAAAA", &"......... ........ ".repeat(7)] {
        assert!(bad.parse::<Board>().is_err(), "{bad}");
    }
}
