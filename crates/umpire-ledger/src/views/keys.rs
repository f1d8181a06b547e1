//! The keys of the projections. Each kind starts with a letter of its own, and those of boards are capitals.

use umpire_core::{PlayerId, SessionId, binary};
use umpire_economy::{
    Access, BatchId, Event, RequestKey,
    boards::{PeriodKey, Table},
};

use crate::Record;

/// How many entries' positions are kept in one value.
pub(crate) const PAGE: u64 = 256;

pub(crate) const BAN: u8 = b'B';
pub(crate) const CLOSED: u8 = b'C';
pub(crate) const HELD_PRIZE: u8 = b'H';
pub(crate) const LAST_AWARDED: u8 = b'L';
pub(crate) const NAMES: u8 = b'N';
pub(crate) const CHALLENGE: u8 = b'O';
pub(crate) const PRIZE: u8 = b'P';
pub(crate) const ROWS: u8 = b'R';
pub(crate) const UNAWARDED: u8 = b'U';
pub(crate) const AUTHOR: u8 = b'a';
pub(crate) const BATCH: u8 = b'b';
pub(crate) const CONFIG: u8 = b'c';
pub(crate) const ENTRIES: u8 = b'e';
/// Players whose last freeze has not been lifted, though it may have run out.
pub(crate) const FROZEN: u8 = b'f';
pub(crate) const GAME: u8 = b'g';
pub(crate) const ACCESS: u8 = b'k';
pub(crate) const LINKS: u8 = b'l';
pub(crate) const REMARK: u8 = b'm';
pub(crate) const PLAYER: u8 = b'p';
pub(crate) const QUEUE: u8 = b'q';
pub(crate) const REQUEST: u8 = b'r';
/// It sorts after the players, so a snapshot that has a player also has their checkpoints.
pub(crate) const CHECKPOINT: u8 = b's';
pub(crate) const TIME: u8 = b't';
pub(crate) const USED: u8 = b'u';
pub(crate) const REVOKED: u8 = b'v';
pub(crate) const WATERMARK: u8 = b'w';
pub(crate) const ERASED: u8 = b'x';
/// Past every key.
pub(crate) const END: [u8; 1] = [0xff];

fn key(kind: u8, rest: &[&[u8]]) -> Vec<u8> {
    let mut key = Vec::with_capacity(48);
    key.push(kind);
    rest.iter().for_each(|part| key.extend_from_slice(part));
    key
}

/// A key that is a kind and one number.
pub(crate) fn numbered(kind: u8, number: u64) -> Vec<u8> {
    key(kind, &[&number.to_be_bytes()])
}

/// A key that is a kind and a name.
pub(crate) fn named(kind: u8, name: &str) -> Vec<u8> {
    key(kind, &[name.as_bytes()])
}

pub(crate) fn batch(batch: BatchId, seq: u64) -> Vec<u8> {
    key(BATCH, &[&batch.number.to_be_bytes(), &seq.to_be_bytes()])
}

pub(crate) fn used(by: &str, scope: &str) -> Vec<u8> {
    key(USED, &[&binary::encode(&(scope, by))])
}

/// A name may be revoked many times, and a restore may bring those in any order. So each has a key of its own.
pub(crate) fn revoked(name: &str, issued_until: i64) -> Vec<u8> {
    key(REVOKED, &[&binary::encode(&(name, issued_until))])
}

pub(crate) fn access(Access { prefixes, has_roles }: &Access) -> Vec<u8> {
    hashed(ACCESS, &(prefixes, has_roles))
}

fn hashed(kind: u8, name: &impl bincode::Encode) -> Vec<u8> {
    key(kind, &[&blake3::hash(&binary::encode(name)).as_bytes()[..16]])
}

pub(crate) fn erased(fingerprint: &[u8]) -> Vec<u8> {
    key(ERASED, &[fingerprint])
}

pub(crate) fn page_of(id: SessionId) -> (u64, u8) {
    (id.ordinal / PAGE, id.slot)
}

pub(crate) fn entries(&(page, slot): &(u64, u8)) -> Vec<u8> {
    key(ENTRIES, &[&page.to_be_bytes(), &[slot]])
}

pub(crate) fn player(player: &PlayerId) -> Vec<u8> {
    key(PLAYER, &[player.as_str().as_bytes()])
}

/// The key in the index of frozen players that a record sets, or with false, removes.
pub(crate) fn frozen_in(record: &Record) -> Option<(Vec<u8>, bool)> {
    let is_set = match record.event {
        Event::Frozen(_) => true,
        Event::Unfrozen { .. } | Event::Erased { .. } => false,
        _ => return None,
    };
    Some((named(FROZEN, record.player.as_ref()?.as_str()), is_set))
}

/// Ordinals rise with time, so the queue reads roughly oldest first.
pub(crate) fn queue(id: SessionId) -> Vec<u8> {
    key(QUEUE, &[&id.ordinal.to_be_bytes(), &[id.slot]])
}

pub(crate) fn request(player: &PlayerId, request_id: &str) -> Vec<u8> {
    hashed(REQUEST, &(player, request_id))
}

pub(crate) fn start(player: &PlayerId, request: RequestKey) -> Vec<u8> {
    hashed(REQUEST, &(player, "start", request.id))
}

pub(crate) fn change(player: &PlayerId, request: RequestKey) -> Vec<u8> {
    hashed(REQUEST, &(player, "change", request.id))
}

/// A player's remarks of one sort lie together, in order of `number`.
pub(crate) fn remark(player: &PlayerId, sort: u8, number: u64) -> Vec<u8> {
    [hashed(REMARK, &(player, sort)), number.to_be_bytes().to_vec()].concat()
}

pub(crate) fn rows(table: &Table, page: u16) -> Vec<u8> {
    [hashed(ROWS, table), page.to_be_bytes().to_vec()].concat()
}

pub(crate) fn names(page: u16) -> Vec<u8> {
    key(NAMES, &[&page.to_be_bytes()])
}

pub(crate) fn unawarded(table: &Table) -> Vec<u8> {
    hashed(UNAWARDED, table)
}

pub(crate) fn of_period(kind: u8, period: &PeriodKey) -> Vec<u8> {
    hashed(kind, period)
}

pub(crate) fn prize(kind: u8, player: &PlayerId, table: &Table) -> Vec<u8> {
    hashed(kind, &(player, table))
}

/// The keys whose values `record` changes, but for the time index, the checkpoints and the watermark.
pub(crate) fn touched_by(record: &Record) -> Vec<Vec<u8>> {
    let mut keys: Vec<_> = record.player.iter().map(player).collect();
    keys.extend(record.event.entry().into_iter().flat_map(|id| [entries(&page_of(id)), queue(id)]));
    keys.extend(super::staff::values_of(record).into_iter().map(|(key, _)| key));
    keys.extend(crate::boards::touched_by(record));
    keys.extend(super::remarks::key_of(record).map(|(key, _)| key));
    keys.extend(frozen_in(record).map(|(key, _)| key));
    let request_in_note = record.event.note().and_then(|note| note.request);
    keys.extend(record.player.as_ref().zip(request_in_note).map(|(player, request)| change(player, request)));
    match (&record.event, &record.player) {
        (Event::Started(started), Some(player)) => keys.push(start(player, started.request)),
        (Event::Granted(made) | Event::Spent(made) | Event::Transacted(made), Some(player)) => {
            keys.push(request(player, &made.request_id))
        }
        (Event::Configured { .. } | Event::Applied(_), _) => keys.push(numbered(CONFIG, record.seq)),
        (Event::Published { .. }, _) => keys.push(numbered(GAME, record.seq)),
        (Event::Erased { fingerprint, .. }, _) => keys.push(erased(fingerprint)),
        _ => {}
    }
    keys
}

/// What a key holds, in words.
pub(crate) fn describe(key: &[u8]) -> String {
    match key {
        [PLAYER, id @ ..] => format!("the state of player {:?}", String::from_utf8_lossy(id)),
        [ENTRIES, .., slot] => format!("the index of sessions in slot {slot:02x}"),
        [AUTHOR, ..] => "the list of staff".to_owned(),
        [BATCH, ..] => "the index of batches".to_owned(),
        [USED, ..] => "the use of a role's limits".to_owned(),
        [REVOKED, ..] => "the list of revoked staff".to_owned(),
        [ACCESS, ..] => "the list of logins".to_owned(),
        [REMARK, ..] => "the index of notes, bans and reviews".to_owned(),
        [FROZEN, ..] => "the index of frozen players".to_owned(),
        [QUEUE, ..] => "the review queue".to_owned(),
        [REQUEST, ..] => "the index of request ids".to_owned(),
        [CONFIG, ..] => "the list of configs".to_owned(),
        [GAME, ..] => "the list of published games".to_owned(),
        [LINKS, ..] => "the list of corrected links".to_owned(),
        [CHECKPOINT, ..] => "a player's checkpoint".to_owned(),
        [ERASED, ..] => "the list of erased players".to_owned(),
        [TIME, ..] => "the index of times".to_owned(),
        [b'A'..=b'Z', ..] => "a part of the leaderboards".to_owned(),
        [WATERMARK] => "the watermark".to_owned(),
        other => format!("the unknown key {:?}", String::from_utf8_lossy(other)),
    }
}
