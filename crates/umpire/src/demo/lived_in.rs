//! `umpire demo --console`: two weeks of made-up play, with a faulty build, a bot and some tickets, to look at.

use std::net::SocketAddr;

use serde_json::json;
use umpire_api::{DryRun, FreezeRequest, NoteRequest, Role, Transfer};
use umpire_core::{
    Choice::{Push, Steady},
    Setup,
};
use umpire_economy::Goods;
use umpire_games::{
    bots::Skill,
    bubble::BubbleSetup,
    rhythm::{Pet, RhythmSetup, Song},
};

use super::{gamer::Gamer, own_game};
use crate::{embedded::Embedded, terminal};

const DAY_MS: i64 = 86_400_000;
const DAYS: i64 = 14;
const PLAYERS: [&str; 12] = [
    "PixelPanda",
    "noodle_cat",
    "Zoë-Zebra",
    "steam:76561198000000417",
    "steam:76561198000000982",
    "midnight-snack",
    "BubbleBaron",
    "tap_tap_tapir",
    "ねこまる",
    "guest-40213",
    "guest-40877",
    "windup_walrus",
];
const BOT: &str = "autotap9000";

pub(super) fn serve(service: &mut Embedded, address: SocketAddr, json: bool) -> anyhow::Result<()> {
    fill(service)?;
    let support = service.token(&"demo-support".parse()?, Role::Support);
    let admin = service.token(&"demo-admin".parse()?, Role::Admin);
    service.serve_console(address, |console, url| {
        if json {
            return terminal::print_json(
                &json!({"console": console, "url": url, "support": support, "admin": admin}),
            );
        }
        terminal::print(format!(
            "The support console is at {console}, on a throwaway ledger with two weeks of made-up play.\n\n\
             Sign in as support with:\n{support}\n\nOr as admin:\n{admin}\n\n\
             The same tokens work for `umpire ledger --url {url}`. Ctrl-C ends it."
        ))
    })
}

fn fill(service: &Embedded) -> anyhow::Result<()> {
    let now = umpire_service::now();
    let first_day = now - DAYS * DAY_MS;
    let tiles = own_game::publish(service)?;
    let song = RhythmSetup::new(Song::SnackTime, Pet::Munchlet);
    for (number, id) in (0..).zip(PLAYERS) {
        let mut gamer = Gamer::new(service, id)?;
        gamer.starts = 1_000 * number as u64;
        gamer.set_clock(first_day);
        gamer.import(service, 200 + 90 * number as u32, 0)?;
        for day in (0..DAYS).filter(|day| (day * 7 + number * 3) % 5 < 2 + day / 4) {
            gamer.set_clock(first_day + day * DAY_MS + (number + 8) * 3_600_000);
            gamer.build = match day + number % 3 {
                ..9 => "1.4.1",
                9..12 => "1.4.2",
                12.. => "1.4.3",
            };
            let skill = [Skill::Good, Skill::Poor, Skill::Perfect][(day + number) as usize % 3];
            let mut played = gamer.play(&Setup::from(song), skill)?;
            // This build miscounts in half of its songs.
            if gamer.build == "1.4.2" && (day + number) % 2 == 0 {
                played.claim.iter_mut().for_each(|claim| claim.score += 25);
            }
            gamer.submit(&played)?;
            let other = match (day + number) % 4 {
                0 => gamer.wind([Steady, Steady, Push, Steady, Push], true)?,
                1 => {
                    gamer.play_own_game(&tiles, skill, 0)?;
                    continue;
                }
                _ => gamer.play(&Setup::from(BubbleSetup::new(1)), skill)?,
            };
            gamer.submit(&other)?;
        }
    }

    let mut bot = Gamer::new(service, BOT)?;
    bot.build = "1.4.3";
    bot.set_clock(now - DAY_MS);
    bot.import(service, 200, 0)?;
    for _ in 0..3 {
        let played = bot.autoplay(song)?;
        bot.submit(&played)?;
    }

    let mut staff = service.client(&"demo-admin".parse()?, Role::Admin);
    staff.now = Some(now - 3_600_000);
    let (panda, for_real) = ("PixelPanda".parse()?, DryRun::default());
    let text = "Wrote in about a song that paid nothing. It was on build 1.4.2.".to_owned();
    staff.note(&panda, &for_real, &NoteRequest { request_id: None, text })?;
    let coins = |id: &str, reason: &str, coins| {
        Transfer::new(id.to_owned(), reason.to_owned(), Goods { coins: Some(coins), ..Goods::default() })
    };
    staff.grant(&panda, &for_real, &coins("sorry", "sorry for build 1.4.2", 50))?;
    staff.spend(&panda, &for_real, &coins("hat", "a hat", 30))?;
    let reason = "every note dead on".to_owned();
    let ban = FreezeRequest { request_id: None, frozen: true, until: Some(now + 7 * DAY_MS), reason };
    staff.freeze(&BOT.parse()?, &for_real, &ban)?;
    Ok(())
}
