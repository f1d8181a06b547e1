//! Who may use each route, and what answers it.

use std::sync::Arc;

use axum::{
    extract::Request,
    http::{HeaderMap, Method},
};
use futures_util::future::BoxFuture;
use umpire_api::{
    Right, Role,
    routes::{self, Route},
};

use super::{
    access::Access::{self, AnyToken, Needs, Owner, Player, Staff},
    batches, boards, config, feed, games, health, moves, play,
    reply::Handled,
    reports,
    request::Admitted,
    staff, start,
    state::Gateway,
    team, transfers,
};

type Handler = Box<dyn Fn(Arc<Gateway>, Request) -> BoxFuture<'static, Handled> + Send + Sync>;

/// A route that this gateway serves.
pub(super) struct Served {
    pub(super) route: Route,
    pub(super) access: Access,
    pub(super) handler: Handler,
}

impl Served {
    pub(super) fn method(&self) -> Method {
        if self.route.takes.is_some() { Method::POST } else { Method::GET }
    }
}

fn route<F>(route: Route, access: Access, handle: fn(Admitted) -> F) -> Served
where
    F: Future<Output = Handled> + Send + 'static,
{
    let admit_first = move |gateway, request: Request| -> BoxFuture<'static, Handled> {
        Box::pin(async move {
            let is_read = request.method() == Method::GET;
            let request = Admitted::admit(gateway, access, request).await?;
            // Only staff can ask for long answers.
            let is_counted = is_read && request.caller.role != Role::Player;
            let share = is_counted.then(|| request.gateway.answer_budget.share(&request.caller.sub));
            let response = handle(request).await?;
            match share {
                Some(share) => share.hold_until_sent(response).await,
                None => Ok(response),
            }
        })
    };
    Served { route, access, handler: Box::new(admit_first) }
}

fn open<F>(route: Route, handle: fn(Arc<Gateway>, HeaderMap) -> F) -> Served
where
    F: Future<Output = Handled> + Send + 'static,
{
    let handler: Handler =
        Box::new(move |gateway, request| Box::pin(handle(gateway, request.into_parts().0.headers)));
    Served { route, access: Access::Open, handler }
}

pub(super) fn all() -> Vec<Served> {
    vec![
        route(routes::start(), Player, start::start),
        route(routes::r#move(), Player, moves::commit),
        route(routes::submit(), Player, play::submit),
        route(routes::session(), Owner, play::session),
        route(routes::me(), Player, play::me),
        route(routes::player(), Owner, play::player),
        route(routes::grant(), Needs(Right::Grant), transfers::grant),
        route(routes::spend(), Needs(Right::Spend), transfers::spend),
        route(routes::transact(), Needs(Right::Spend), transfers::transact),
        route(routes::boards(), Owner, boards::list),
        route(routes::board(), Owner, boards::page),
        route(routes::board_replay(), Owner, boards::replay),
        route(routes::close_board(), Needs(Right::Upkeep), boards::close),
        route(routes::set_name(), Needs(Right::Name), staff::set_name),
        route(routes::feed(), Needs(Right::Feed), feed::read),
        route(routes::config(), AnyToken, config::show),
        route(routes::apply_config(), Needs(Right::Config), config::apply),
        route(routes::config_history(), Needs(Right::Read), config::history),
        route(routes::games(), AnyToken, games::list),
        route(routes::module(), AnyToken, games::module),
        route(routes::publish(), Needs(Right::Publish), games::publish),
        route(routes::history(), Needs(Right::Read), staff::history),
        route(routes::remarks(), Needs(Right::Read), staff::remarks),
        route(routes::similar_players(), Needs(Right::Read), staff::similar_players),
        route(routes::freeze(), Needs(Right::Freeze), staff::freeze),
        route(routes::reset_clocks(), Needs(Right::ResetClocks), staff::reset_clocks),
        route(routes::erase(), Needs(Right::Erase), staff::erase),
        route(routes::session_events(), Needs(Right::Read), staff::entry_events),
        route(routes::correct(), Staff, staff::correct),
        route(routes::flag(), Needs(Right::Flag), staff::flag),
        route(routes::ledger(), Staff, staff::ledger),
        route(routes::shard(), Staff, staff::shard),
        route(routes::search(), Needs(Right::Read), staff::search),
        route(routes::reviews(), Needs(Right::Read), staff::reviews),
        route(routes::log(), Needs(Right::Download), staff::log),
        route(routes::outline(), Needs(Right::Read), staff::outline),
        route(routes::start_job(), Staff, staff::start_job),
        route(routes::find_players(), Needs(Right::Read), staff::players),
        route(routes::note(), Needs(Right::Note), staff::note),
        route(routes::set_save(), Needs(Right::Save), staff::set_save),
        route(routes::grant_many(), Needs(Right::Grant), batches::grant),
        route(routes::undo(), Needs(Right::Undo), batches::undo),
        route(routes::stats(), Needs(Right::Reports), reports::stats),
        route(routes::scan(), Needs(Right::Reports), reports::scan),
        route(routes::token(), Staff, team::token),
        route(routes::check_limits(), Staff, team::check_limits),
        route(routes::staff(), Needs(Right::Read), team::list),
        route(routes::revoke(), Needs(Right::Revoke), team::revoke),
        open(routes::healthz(), health::healthz),
        open(routes::readyz(), health::readyz),
        open(routes::metrics(), health::guarded_metrics),
        open(routes::openapi(), health::openapi),
    ]
}
