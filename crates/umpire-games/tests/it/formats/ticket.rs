use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use proptest::prelude::*;
use umpire_core::{Code, Refusal, SealedTicket, Ticket, TicketKey};

use super::strategies::{seeded, ticket};

fn key() -> TicketKey {
    TicketKey::new(7, b"one secret")
}

fn open(text: &str) -> Result<Ticket, Code> {
    SealedTicket::from_text(text).and_then(|sealed| key().open(&sealed)).map_err(|Refusal { code, .. }| code)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_ticket_opens_as_it_was_sealed(ticket in ticket()) {
        let sealed = key().seal(&ticket);
        prop_assert_eq!(sealed.key_id(), Ok(7));
        prop_assert_eq!(open(&sealed.to_text()), Ok(ticket));
    }

    #[test]
    fn any_edited_missing_or_added_byte_is_refused(ticket in ticket(), flip in 1..=u8::MAX) {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(key().seal(&ticket).to_text())?;
        for at in 0..bytes.len() {
            let mut edited = bytes.clone();
            edited[at] ^= flip;
            for forged in [&edited[..], &bytes[..at], &[&bytes[..=at], &[flip], &bytes[at + 1..]].concat()] {
                prop_assert_eq!(open(&BASE64_URL_SAFE_NO_PAD.encode(forged)), Err(Code::BadTicket));
            }
        }
    }

    /// The last character has spare bits, which must not give one ticket two spellings.
    #[test]
    fn a_ticket_has_one_text(ticket in ticket()) {
        let text = key().seal(&ticket).to_text();
        for last in ('!'..='~').filter(|&last| !text.ends_with(last)) {
            prop_assert_eq!(open(&format!("{}{last}", &text[..text.len() - 1])), Err(Code::BadTicket));
        }
        prop_assert_eq!(open(&format!("{text}=")), Err(Code::BadTicket));
    }

    #[test]
    fn another_secret_neither_opens_it_nor_knows_its_hidden_seed(ticket in ticket()) {
        let (sealed, other) = (key().seal(&ticket), TicketKey::new(7, b"another secret"));
        prop_assert_eq!(other.open(&sealed).unwrap_err().code, Code::BadTicket);
        prop_assert_ne!(other.hidden_seed(&sealed), key().hidden_seed(&sealed));
    }

    #[test]
    fn the_hidden_seed_follows_the_whole_ticket_and_is_not_in_it(ticket in ticket()) {
        let sealed = key().seal(&ticket);
        let hidden = key().hidden_seed(&sealed);
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(sealed.to_text())?;
        prop_assert!(!bytes.windows(32).any(|window| window == hidden.0));
        let other = Ticket { expires_at: ticket.expires_at ^ 1, ..ticket };
        prop_assert_ne!(key().hidden_seed(&key().seal(&other)), hidden);
    }
}
