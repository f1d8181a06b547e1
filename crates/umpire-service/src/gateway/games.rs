//! The routes of the studio's own games.

use axum::http::{HeaderValue, StatusCode, header};
use umpire_api::{Games, PublishQuery, Right};
use umpire_core::{COMPACT_MEDIA_TYPE, Refusal};
use umpire_economy::events::Note;

use super::{
    reply::{Handled, bytes, json},
    request::Admitted,
};

pub(super) async fn list(request: Admitted) -> Handled {
    let mut games = Games::clone(&*request.gateway.modules.games().await?);
    if request.needs(Right::Read, "staff's notes").is_ok() {
        games.engine = request.gateway.modules.runners.engine().ok().map(|(engine, _)| engine.to_string());
    } else {
        games.warnings.clear();
        games.items.iter_mut().for_each(|item| item.note = None);
    }
    json(&games)
}

pub(super) async fn module(request: Admitted) -> Handled {
    let file = request.gateway.modules.file(&request.parameter()?).await?;
    let mut response = bytes(StatusCode::OK, COMPACT_MEDIA_TYPE, file);
    let for_good = HeaderValue::from_static("private, max-age=31536000, immutable");
    response.headers_mut().insert(header::CACHE_CONTROL, for_good);
    Ok(response)
}

pub(super) async fn publish(mut request: Admitted) -> Handled {
    let PublishQuery { reason, setup, runner } = request.query()?;
    let setup = umpire_core::json::read(setup.as_deref().unwrap_or("{}").as_bytes())
        .map_err(|problem| Refusal::malformed(format!("setup: {problem}")))?;
    let note = Note::new(request.caller.sub.as_str(), reason).checked()?;
    let file = std::mem::take(&mut request.body);
    let modules = &request.gateway.modules;
    let file = match runner {
        Some(_) if !file.is_empty() => {
            return Err(Refusal::malformed("send a file or name a `runner`, not both"));
        }
        Some(game) => modules.record_build(game, Clone::clone(&setup)).await?,
        None => file,
    };
    json(&modules.publish(request.now, file, setup, note).await?)
}
