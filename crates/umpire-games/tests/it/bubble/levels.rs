use umpire_games::bubble::{Board, Cells, Goal, LEVELS, Level, Special};

const TABLE: &str = include_str!("../../../src/bubble/levels.txt");

fn levels() -> Vec<Level> {
    (1..=LEVELS).map(|number| Level::get(number).unwrap()).collect()
}

#[test]
fn released_levels_never_change() {
    assert_eq!(
        blake3::hash(TABLE.as_bytes()).to_hex().as_str(),
        "4db96d551420d264f93b53ae4bdc37b3f3a6c9b31957b27491ea662c52b0ec7d"
    );
}

#[test]
fn each_level_is_what_its_line_says() {
    assert_eq!((Level::get(0), Level::get(1_001), TABLE.lines().count()), (None, None, 1_000));
    for (level, line) in levels().into_iter().zip(TABLE.lines()) {
        let (goal, target) = (&level.goal.name()[..1], level.target.unwrap_or(0));
        assert_eq!(format!("{:04} {goal} {:03} {target:05} ", level.number, level.shots), line[..17]);
        assert_eq!(line[17..].parse::<Board>(), Ok(level.board));
    }
}

#[test]
fn rows_colours_and_specials_follow_the_progression() {
    let bands =
        [(5..=6, 3..=4), (6..=7, 4..=5), (7..=8, 5..=6), (8..=9, 6..=6), (9..=10, 6..=6), (10..=11, 6..=6)];
    let specials = [Special::Rainbow, Special::Bomb, Special::Star, Special::Fire];
    for level in levels() {
        let band = usize::from((level.number - 1) / 10).min(5);
        let (rows, colours) = &bands[band];
        assert!(rows.contains(&level.board.rows().len()), "level {}", level.number);
        assert!(colours.contains(&level.board.colours().count()), "level {}", level.number);
        assert_eq!(level.specials(), &specials[..band.min(4)]);
    }
}

#[test]
fn each_ten_has_all_four_goals() {
    for ten in levels().chunks(10) {
        assert!(
            Goal::ALL.iter().all(|&goal| ten.iter().any(|level| level.goal == goal)),
            "from {}",
            ten[0].number
        );
    }
}

#[test]
fn everything_hangs_from_row_0_and_only_rescues_have_items() {
    for Level { number, goal, target, board, .. } in levels() {
        assert_eq!(Cells::row(0).flood(board.occupied()), board.occupied(), "level {number}");
        assert_eq!(board.items().is_empty(), goal != Goal::Rescue, "level {number}");
        assert!((board.items() & Cells::row(0)).is_empty(), "level {number}");
        assert_eq!(target.is_some_and(|target| target > 0), goal == Goal::ScoreTarget, "level {number}");
    }
}

#[test]
fn colours_lie_in_clusters_and_no_two_boards_are_the_same() {
    for Level { number, board, .. } in levels() {
        let in_clusters = board
            .colours()
            .map(|colour| board.of(colour))
            .map(|cells| cells.filter(|&cell| Cells::from(cell).flood(cells).len() >= 3).count() as u32);
        assert!(3 * in_clusters.sum::<u32>() >= 2 * board.occupied().len(), "level {number}");
    }
    let distinct: std::collections::BTreeSet<_> = TABLE.lines().map(|line| &line[17..]).collect();
    assert_eq!(distinct.len(), 1_000);
}
