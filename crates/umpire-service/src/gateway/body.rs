//! Reads a request's body, within the limits on its size.

use std::{io::Read, time::Duration};

use axum::{
    body::{Body, HttpBody},
    http::{HeaderMap, header},
};
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use http_body_util::BodyExt;
use umpire_core::{Code, MAX_REPLAY_BYTES, Refusal};

use super::body_budget::{FREE_BYTES, Share};

/// Takes room for the whole of a large body once it proves to be one, so a length that is only claimed holds none.
pub(super) async fn read(body: &mut Body, room: &mut Share) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    loop {
        if bytes.len() as u64 + body.size_hint().lower() > MAX_REPLAY_BYTES as u64 {
            return Err(too_large());
        }
        let Some(frame) = body.frame().await else { return Ok(bytes) };
        let frame = frame.map_err(|error| Refusal::malformed(format!("the body was cut off: {error}")))?;
        let Some(data) = frame.data_ref() else { continue };
        if bytes.len() + data.len() > bytes.capacity().max(FREE_BYTES) {
            let rest = body.size_hint().exact().map_or(MAX_REPLAY_BYTES, |rest| rest as usize);
            let whole = (bytes.len() + data.len()).saturating_add(rest).min(MAX_REPLAY_BYTES);
            room.grow_to(whole)?;
            bytes.reserve_exact(whole - bytes.len());
        }
        bytes.extend_from_slice(data);
    }
}

/// Reads and drops the rest of a refused body, for a while. Closing on unread bytes would reset the
/// connection, and the client would lose the refusal.
pub(super) fn discard(mut body: Body) {
    if !body.is_end_stream() {
        let read_all = async move { while let Some(Ok(_)) = body.frame().await {} };
        tokio::spawn(tokio::time::timeout(Duration::from_secs(2), read_all));
    }
}

/// Undoes the body's `Content-Encoding`. The limits hold for what comes out too.
pub(super) fn decompress(body: Vec<u8>, headers: &HeaderMap, room: &mut Share) -> Result<Vec<u8>, Refusal> {
    let Some(coding) = headers.get(header::CONTENT_ENCODING).filter(|_| !body.is_empty()) else {
        return Ok(body);
    };
    let coding = String::from_utf8_lossy(coding.as_bytes()).to_ascii_lowercase();
    let decoder: Box<dyn Read> = match coding.as_str() {
        "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(body.as_slice())),
        "deflate" => Box::new(ZlibDecoder::new(body.as_slice())),
        // Many clients put their character set in this header by mistake.
        "" | "identity" | "utf-8" | "utf8" => return Ok(body),
        other => {
            let detail =
                format!("the Content-Encoding {other:.40} is unknown here: use gzip, deflate or none");
            return Err(Refusal::new(Code::UnsupportedEncoding, detail));
        }
    };
    let mut plain = Vec::new();
    decoder.take(MAX_REPLAY_BYTES as u64 + 1).read_to_end(&mut plain).map_err(|error| {
        Refusal::malformed(format!("the body is not the {coding} that its Content-Encoding says: {error}"))
    })?;
    if plain.len() > MAX_REPLAY_BYTES {
        return Err(too_large());
    }
    room.grow_to(plain.len())?;
    Ok(plain)
}

fn too_large() -> Refusal {
    Refusal::new(Code::TooLarge, "a request's body has at most 1 MiB, compressed or not, and this has more")
}
