//! The demo's leaderboard: a program wins the week, is found out, and loses its place and its prize.

use anyhow::{Context, ensure};
use serde::Serialize;
use umpire_api::{BoardEntry, BoardQuery, Client, CloseRequest, CorrectionRequest, DryRun, Role};
use umpire_economy::Correction;
use umpire_games::bots::Skill;
use umpire_modules::Module;

use super::{
    gamer::{Gamer, NOON},
    own_game::BOARD,
};
use crate::embedded::Embedded;

const WEEK_MS: i64 = 7 * 86_400_000;
const CHEATER: &str = "tile-solver";

/// The board at one moment.
#[derive(Serialize)]
pub(super) struct Scene {
    what: &'static str,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    entry: BoardEntry,
    prize: i64,
}

pub(super) fn tell(service: &Embedded, tiles: &Module) -> anyhow::Result<Vec<Scene>> {
    for (number, (id, skill)) in (1..).zip([
        ("player-a", Skill::Poor),
        ("player-b", Skill::Poor),
        ("player-c", Skill::Poor),
        (CHEATER, Skill::Perfect),
    ]) {
        let mut gamer = Gamer::new(service, id)?;
        gamer.starts = 100 * number;
        gamer.set_clock(NOON + WEEK_MS);
        gamer.play_own_game(tiles, skill, 0)?;
    }
    let mut staff = service.client(&"studio".parse()?, Role::Admin);
    staff.now = Some(NOON + 2 * WEEK_MS);
    staff.close_board(&BOARD.to_owned(), &CloseRequest {})?;
    let before = scene(&staff, "The week closes, with a program at the top")?;

    let leader = &before.rows.first().context("the board is empty")?.entry;
    ensure!(
        leader.player.as_ref().is_some_and(|player| player.as_str() == CHEATER),
        "the program didn't win"
    );
    let reason = "a program played it".to_owned();
    let reversal = CorrectionRequest {
        request_id: None,
        correction: Correction::Reverse,
        reason,
        with_unlocks: false,
        batch: None,
    };
    staff.correct(&leader.session, &DryRun::default(), &reversal)?;
    let after =
        scene(&staff, "Staff reverse its play. It loses its prize, and the others are paid for moving up")?;
    let prizes = |scene: &Scene| Vec::from_iter(scene.rows.iter().take(3).map(|row| row.prize));
    ensure!(after.rows.len() == 3 && prizes(&after) == prizes(&before), "the prizes didn't move");
    Ok(vec![before, after])
}

fn scene(staff: &Client, what: &'static str) -> anyhow::Result<Scene> {
    let query = BoardQuery { period: Some("previous".to_owned()), ..BoardQuery::default() };
    let with_prize = |entry: BoardEntry| {
        let history =
            staff.history(entry.player.as_ref().context("an entry has no player")?, &Default::default())?;
        let changes = history.items.iter().filter_map(|record| record.event.prize());
        Ok(Row { prize: changes.map(|won| won.change.amounts.holding("tickets")).sum(), entry })
    };
    let entries = staff.board(&BOARD.to_owned(), &query)?.items;
    Ok(Scene { what, rows: entries.into_iter().map(with_prize).collect::<anyhow::Result<_>>()? })
}

impl Scene {
    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        let rows = self.rows.iter().map(|Row { entry: BoardEntry { rank, player, values, .. }, prize }| {
            let player = player.as_ref().map(ToString::to_string).unwrap_or_default();
            format!("      {rank}  {player:<12}  {values:<10}  prize {prize} tickets")
        });
        [format!("  {}", self.what)].into_iter().chain(rows)
    }
}
