//! Setups and outcomes in format 1. Released: only append.
//!
//! Each begins with a number. The first release's three games have 0 to 2, and store their values without names. Any
//! other game has 3, and stores the names too.

use std::collections::BTreeMap;

use bincode::{
    Decode, Encode,
    de::Decoder,
    enc::Encoder,
    error::{DecodeError, EncodeError},
};
use serde::{Deserialize, Serialize};

use crate::{Fact, GameId, Outcome, Setup};

pub(crate) const FIRST_GAMES: [&str; 3] = ["rhythm", "bubble", "wind"];
const WITH_NAMES: u32 = 3;

#[derive(Encode, Decode)]
enum StoredSetup {
    Rhythm(RhythmSetup),
    Bubble(BubbleSetup),
    Wind(WindSetup),
    WithNames { game: GameId, json: String },
}

#[derive(Encode, Decode, Serialize, Deserialize)]
struct RhythmSetup {
    song: Song,
    pet: Pet,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    health_bar: bool,
}

#[derive(Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Song {
    MorningMunch,
    SnackTime,
    DinnerDance,
    FeastFrenzy,
}

#[derive(Encode, Decode, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Pet {
    Munchlet,
    Grib,
    Plompo,
    Fizz,
    Ember,
    Chomper,
    Whisp,
    Luxe,
}

#[derive(Encode, Decode, Serialize, Deserialize)]
struct BubbleSetup {
    open_level: u16,
}

#[derive(Encode, Decode, Serialize, Deserialize)]
struct WindSetup {
    watch: String,
}

impl Encode for Setup {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        let short = match self.game().name() {
            "rhythm" => self.parse().map(StoredSetup::Rhythm).ok(),
            "bubble" => self.parse().map(StoredSetup::Bubble).ok(),
            "wind" => self.parse().map(StoredSetup::Wind).ok(),
            _ => None,
        };
        let with_names =
            || StoredSetup::WithNames { game: self.game().clone(), json: self.json().to_owned() };
        short.unwrap_or_else(with_names).encode(encoder)
    }
}

impl<Context> Decode<Context> for Setup {
    fn decode<D: Decoder<Context = Context>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let [rhythm, bubble, wind] = FIRST_GAMES.map(GameId::from_static);
        Ok(match StoredSetup::decode(decoder)? {
            StoredSetup::Rhythm(fields) => Self::of(rhythm, &fields),
            StoredSetup::Bubble(fields) => Self::of(bubble, &fields),
            StoredSetup::Wind(fields) => Self::of(wind, &fields),
            StoredSetup::WithNames { game, json } => Self::from_json(game, &json),
        })
    }
}

bincode::impl_borrow_decode!(Setup);

/// How one fact is stored without its name.
#[derive(Clone, Copy)]
enum Column {
    Count,
    /// The word's place in the list.
    Word(&'static [&'static str]),
    /// The same, as an option.
    WordOrNothing(&'static [&'static str]),
    Parts(Layout),
}

type Layout = &'static [(&'static str, Column)];

/// The outcomes of [`FIRST_GAMES`]. A count is a varint, and those that were declared narrower have the same bytes.
const LAYOUTS: [Layout; 3] = {
    use Column::{Count, Parts, Word, WordOrNothing};
    const ATTEMPT: Layout = &[
        ("level", Count),
        ("end", Word(&["won", "failed", "quit"])),
        ("score", Count),
        ("shots", Count),
        ("stars", Count),
    ];
    [
        &[
            ("end", Word(&["completed", "failed", "quit"])),
            ("score", Count),
            ("max_combo", Count),
            ("perfect", Count),
            ("good", Count),
            ("ok", Count),
            ("miss", Count),
            ("stray", Count),
            ("tier", WordOrNothing(&["bronze", "silver", "gold", "rainbow"])),
        ],
        &[("score", Count), ("attempts", Parts(ATTEMPT))],
        &[("end", Word(&["complete", "slipped", "abandoned"])), ("score", Count), ("rounds", Count)],
    ]
};

#[derive(Encode, Decode)]
enum NamedFact {
    Number(i64),
    Flag(bool),
    Json(String),
}

/// Appends an outcome's values as varints, or gives None if it doesn't have exactly this layout.
fn flatten(outcome: &Outcome, layout: Layout, numbers: &mut Vec<u32>) -> Option<()> {
    let place =
        |words: &[&str], word: &str| words.iter().position(|known| *known == word).map(|place| place as u32);
    if outcome.facts.len() != layout.len() {
        return None;
    }
    for (&(name, column), (own_name, fact)) in layout.iter().zip(&outcome.facts) {
        match (column, if name == own_name { fact } else { outcome.get(name)? }) {
            (Column::Count, &Fact::Number(count)) => numbers.push(count.try_into().ok()?),
            (Column::Word(words), Fact::Word(word)) => numbers.push(place(words, word)?),
            (Column::WordOrNothing(words), Fact::Word(word)) => numbers.extend([1, place(words, word)?]),
            (Column::WordOrNothing(_), Fact::Nothing) => numbers.push(0),
            (Column::Parts(layout), Fact::Parts(parts)) => {
                numbers.push(parts.len() as u32);
                parts.iter().try_for_each(|part| flatten(part, layout, numbers))?;
            }
            _ => return None,
        }
    }
    Some(())
}

fn unflatten<D: Decoder>(layout: Layout, decoder: &mut D) -> Result<Outcome, DecodeError> {
    let word = |words: &[&'static str], decoder: &mut D| {
        let word = words.get(u32::decode(decoder)? as usize);
        word.map(|word| Fact::word(word)).ok_or(DecodeError::Other("an outcome has an unknown word"))
    };
    let mut facts = Vec::with_capacity(layout.len());
    for &(name, column) in layout {
        let fact = match column {
            Column::Count => Fact::number(u32::decode(decoder)?),
            Column::Word(words) => word(words, decoder)?,
            Column::WordOrNothing(words) if bool::decode(decoder)? => word(words, decoder)?,
            Column::WordOrNothing(_) => Fact::Nothing,
            Column::Parts(layout) => Fact::Parts(
                (0..u32::decode(decoder)?).map(|_| unflatten(layout, decoder)).collect::<Result<_, _>>()?,
            ),
        };
        facts.push((name.into(), fact));
    }
    Ok(Outcome { facts })
}

impl Encode for Outcome {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        let mut numbers = Vec::with_capacity(16);
        for (game, layout) in (0..).zip(LAYOUTS) {
            numbers.clear();
            numbers.push(game);
            if flatten(self, layout, &mut numbers).is_some() {
                return numbers.iter().try_for_each(|number| number.encode(encoder));
            }
        }
        let stored = |fact: &Fact| match *fact {
            Fact::Number(number) => NamedFact::Number(number),
            Fact::Flag(flag) => NamedFact::Flag(flag),
            _ => NamedFact::Json(serde_json::json!(fact).to_string()),
        };
        let others: BTreeMap<_, _> = self.others().map(|(name, fact)| (name, stored(fact))).collect();
        (WITH_NAMES, self.score(), others).encode(encoder)
    }
}

impl<Context> Decode<Context> for Outcome {
    fn decode<D: Decoder<Context = Context>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let game = u32::decode(decoder)?;
        if game != WITH_NAMES {
            let layout =
                LAYOUTS.get(game as usize).ok_or(DecodeError::Other("an outcome is of an unknown kind"))?;
            return unflatten(layout, decoder);
        }
        let (score, others): (u32, Vec<(String, NamedFact)>) = Decode::decode(decoder)?;
        let mut outcome = Self::new([("score", Fact::number(score))]);
        for (name, stored) in others {
            let fact = match stored {
                NamedFact::Number(number) => Fact::Number(number),
                NamedFact::Flag(flag) => Fact::Flag(flag),
                NamedFact::Json(json) => {
                    serde_json::from_str(&json).map_err(|_| DecodeError::Other("a fact is not JSON"))?
                }
            };
            outcome.facts.push((name.into(), fact));
        }
        Ok(outcome)
    }
}

bincode::impl_borrow_decode!(Outcome);
