//! The name that boards show for a player until the backend sets one. It must not change, so never edit these lists.

use umpire_ledger::boards::PlayerKey;

const ADJECTIVES: [&str; 32] = [
    "Amber", "Bold", "Brave", "Bright", "Calm", "Clever", "Cosy", "Daring", "Eager", "Fair", "Gentle",
    "Glad", "Golden", "Happy", "Jolly", "Keen", "Kind", "Lively", "Lucky", "Merry", "Mighty", "Nimble",
    "Noble", "Plucky", "Proud", "Quick", "Quiet", "Silver", "Steady", "Sunny", "Swift", "Witty",
];
const ANIMALS: [&str; 32] = [
    "Badger", "Bison", "Crane", "Dolphin", "Eagle", "Falcon", "Finch", "Fox", "Gecko", "Hare", "Heron",
    "Ibis", "Koala", "Lark", "Lemur", "Lynx", "Marten", "Moose", "Newt", "Orca", "Otter", "Owl", "Panda",
    "Puffin", "Raven", "Robin", "Seal", "Swan", "Tiger", "Turtle", "Wren", "Zebra",
];

/// Such as "Plucky Heron 4821". Without a secret key, a name would narrow its player's id down to a few guesses.
pub(super) fn made_up_name(key: &[u8; 32], PlayerKey(player): PlayerKey) -> String {
    let [adjective, animal, high, low, ..] = *blake3::keyed_hash(key, &player).as_bytes();
    let adjective = ADJECTIVES[usize::from(adjective) % ADJECTIVES.len()];
    let animal = ANIMALS[usize::from(animal) % ANIMALS.len()];
    format!("{adjective} {animal} {}", 1_000 + u16::from_be_bytes([high, low]) % 9_000)
}
