//! No config panics the calendar of its boards, nor does any period that a query or a board's cursor can name.
//!
//! An input is a config in TOML, and then a line that is read as a moment, as a period's name, and as a cursor.

#![no_main]

use umpire_core::{LAST_INSTANT, binary};
use umpire_economy::{
    Config, ConfigId, Configs, Event,
    boards::{PeriodId, PeriodKey, Score},
};

/// The fields of the gateway's cursor, which is private to it.
type Cursor = (PeriodId, Option<i64>, bool, Score);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, last_line) =
        bytes.split_at(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1));
    let named = str::from_utf8(last_line).ok().and_then(|name| name.parse().ok());
    let in_cursor = binary::decode::<Cursor>(last_line).ok().map(|(period, ..)| period);
    // The gateway takes a cursor's period only if it has a name.
    let in_cursor = in_cursor.filter(|period| period.to_string().parse().ok() == Some(*period));
    let now = last_line.last_chunk().map_or(0, |&last| i64::from_le_bytes(last).rem_euclid(LAST_INSTANT));

    let Some(config) = toml::from_slice::<Config>(text).ok().and_then(|config| config.checked().ok()) else {
        return;
    };
    let stored = config.to_text();
    let mut configs = Configs::default();
    configs.evolve(now / 2, &Event::Configured { id: ConfigId::of(&stored), config: stored }).unwrap();
    let calendar = configs.calendar();
    for board in config.boards.keys() {
        for period in named.into_iter().chain(in_cursor) {
            calendar.find(&PeriodKey { board: board.clone(), period }, now);
        }
        let present = calendar.period(board, now, now).expect("a board always has a period");
        assert!(present.starts_at <= now && present.ends_at.is_none_or(|end| now < end), "{}", present.key);
        if let Some(previous) = calendar.before(&present, now) {
            assert_eq!(previous.ends_at, Some(present.starts_at), "{}", present.key);
        }
    }
});
