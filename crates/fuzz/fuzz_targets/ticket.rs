//! A ticket opens as it was sealed, and nothing else opens.

#![no_main]

use arbitrary::Arbitrary;
use umpire_core::{
    Code, SealedTicket, Ticket, TicketKey, binary,
    stored::{self, Stored},
};

#[derive(Debug, Arbitrary)]
struct Case<'a> {
    /// Where to edit the sealed ticket, and the bits to flip there.
    edit: (u16, u8),
    bytes: &'a [u8],
}

libfuzzer_sys::fuzz_target!(|case: Case<'_>| {
    let key = TicketKey::new(1, b"the fuzzer's key");
    let open = |sealed: SealedTicket| sealed.key_id().and_then(|_| key.open(&sealed));
    let sealed_from = |bytes: &[u8]| binary::decode::<SealedTicket>(&binary::encode(&bytes)).unwrap();

    let as_text = SealedTicket::from_text(&String::from_utf8_lossy(case.bytes));
    for forged in [as_text, Ok(sealed_from(case.bytes))] {
        assert_eq!(forged.and_then(open).unwrap_err().code, Code::BadTicket);
    }

    // No fuzzer finds a tag, so the fields are reached by sealing whatever decodes.
    let Ok((ticket, _)) = binary::decode_start::<stored::v1::Ticket>(case.bytes) else { return };
    let ticket: Ticket = ticket.thaw();
    let sealed = key.seal(&ticket);
    assert_eq!(open(sealed.clone()), Ok(ticket));

    let mut bytes: Vec<u8> = binary::decode(&binary::encode(&sealed)).unwrap();
    let at = usize::from(case.edit.0) % bytes.len();
    bytes[at] ^= case.edit.1.max(1);
    let edited = sealed_from(&bytes);
    assert_ne!(key.hidden_seed(&edited), key.hidden_seed(&sealed));
    assert_eq!(open(edited).unwrap_err().code, Code::BadTicket);
});
