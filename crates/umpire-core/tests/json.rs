//! The lenient JSON reader.

use serde_json::{Value, json};
use umpire_core::{Claim, Code, Context, json::read};

fn score(number: &str) -> Result<i64, String> {
    let claim = read::<Claim>(format!(r#"{{"score": {number}}}"#).as_bytes());
    claim.map(|claim| claim.score).map_err(|refusal| refusal.detail)
}

#[test]
fn a_whole_number_may_be_written_as_a_float() {
    for number in ["1203", "1203.0", "1203.000", "1.203e3", "1.203E+3", "120300e-2"] {
        assert_eq!(score(number), Ok(1_203), "{number}");
    }
    assert_eq!(score("-0.0"), Ok(0));
    assert_eq!(score("-12.0"), Ok(-12));
    assert_eq!(score("9007199254740993.0"), Ok((1 << 53) + 1));
}

#[test]
fn no_other_number_is_rounded_into_one() {
    for number in ["1203.5", "1203.0000000000000000001", "1e-1", "1e19", "1e400", "1203.", "\"1203\"", "null"]
    {
        assert!(score(number).is_err_and(|detail| detail.contains("line 1 column")), "{number}");
    }
}

#[test]
fn a_maps_keys_and_all_strings_stay_as_written() {
    let text = r#"{"KEY" : "Value 1.0 \"Quoted\": [", "P\u0061th": "C:\\", "N": {"a": 1.0, "b": 1.5}}"#;
    let expected = json!({"KEY": "Value 1.0 \"Quoted\": [", "Path": "C:\\", "N": {"a": 1, "b": 1.5}});
    assert_eq!(read::<Value>(text.as_bytes()), Ok(expected));
}

#[test]
fn a_field_is_found_in_any_naming_style() {
    for key in ["started_at", "startedAt", "StartedAt", "STARTED-AT", "started at", r"st\u0061rtedAt"] {
        let context: Context = read(format!(r#"{{"{key}" : 5.0}}"#).as_bytes()).unwrap();
        assert_eq!(context.started_at, Some(5), "{key}");
    }
}

#[test]
fn a_field_behind_an_underscore_is_commented_out() {
    let context: Context = read(br#"{"_started_at": 1, "_expires_at": 2, "expires_at": 3}"#).unwrap();
    assert_eq!((context.started_at, context.expires_at), (None, Some(3)));
}

#[test]
fn a_field_in_two_styles_is_read_only_if_they_agree() {
    let context: Context = read(br#"{"started_at": 12, "startedAt": 12, "expiresAt": 3}"#).unwrap();
    assert_eq!((context.started_at, context.expires_at), (Some(12), Some(3)));
    let refusal = read::<Context>(br#"{"started_at": 123, "startedAt": 12}"#).unwrap_err();
    assert!(refusal.detail.contains("duplicate field `started_at`"), "{refusal}");
}

#[test]
fn an_empty_list_of_choices_is_not_an_absent_one() {
    assert_eq!(read::<Context>(br#"{"choices": [ ]}"#).unwrap().choices, Some(Vec::new()));
    assert_eq!(read::<Context>(br#"{"choices": null}"#).unwrap().choices, None);
}

#[test]
fn an_unknown_field_may_hold_what_no_known_one_could() {
    let text = br#"{"device": {"name": "\ud83d", "scale": 1e400, "name": 1}, "score": 7}"#;
    assert_eq!(read::<Claim>(text), Ok(Claim::new(7)));
}

#[test]
fn a_key_given_twice_is_refused_in_any_case() {
    let refusal = read::<Claim>(br#"{"score": 1, "SCORE": 2}"#).unwrap_err();
    assert!(refusal.detail.contains("duplicate field `score`"), "{refusal}");
    let refusal = read::<Value>(br#"{"food": {"apple": 1, "apple": 2}}"#).unwrap_err();
    assert!(refusal.detail.contains("duplicate field `apple`"), "{refusal}");
}

#[test]
fn nesting_stops_at_32() {
    let nested = |arrays| format!(r#"{{"a": {}{}}}"#, "[".repeat(arrays), "]".repeat(arrays));
    assert!(read::<Value>(nested(31).as_bytes()).is_ok());
    assert_eq!(read::<Value>(nested(32).as_bytes()).unwrap_err().code, Code::TooLarge);
    assert_eq!(read::<Context>(nested(32).as_bytes()).unwrap_err().code, Code::TooLarge);
}

#[test]
fn damaged_text_is_named() {
    for (bytes, cause) in [
        (&b""[..], "it is empty"),
        (b"[1]", "expected a JSON object"),
        (b"{\n\"a\": \"\xe9\"}", "line 2 is not UTF-8"),
        (b"\xff\xfe{\0}", "line 1 is not UTF-8 or UTF-16"),
        (b"{\"a\": \"\\", "truncated"),
        (b"// Mine\n{}", "starts with a comment"),
        (b"{\n\"a\": NaN}", "near \"NaN}\", at line 2 column 6"),
        (b"{'a': 1}", "near \"'a': 1}\""),
        (b"{} {}", "trailing characters"),
    ] {
        let refusal = read::<Value>(bytes).unwrap_err();
        assert!(refusal.detail.contains(cause), "{refusal}");
    }
}
