//! Config files as people write them.

use serde_json::Value;

use crate::harness::{Mode, Site, cli::Folder};

const CONFIG: &str = "# Café\n[energy]\nmax = 80\n\n[rhythm.gold]\ncoins = 12\nfood = \"uncommon\"\n\n\
    [unlocks.songs]\nsnack-time = 2\n\n[review]\nhold = [\"steady_timing\"]\n\n[limits]\nburst = 10\n";

fn read(bytes: impl AsRef<[u8]>) -> Value {
    let folder = Folder::new();
    folder.write("umpire.toml", bytes);
    folder.run(&["config", "--json", "umpire.toml"]).exits(0).json()
}

#[test]
fn a_config_reads_the_same_however_it_was_saved() {
    let expected = read(CONFIG);
    let changed =
        [&expected["energy"]["max"], &expected["rhythm"]["gold"]["coins"], &expected["rhythm"]["gold"]["xp"]];
    assert_eq!(changed, [80, 12, 7]);
    let windows = format!("\u{feff}{}", CONFIG.replace('\n', "\r\n"));
    let variants: [Vec<u8>; 8] = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
        CONFIG.replace("= 10", "= 10.0").replace("= 80", "= 8e1").into(),
        CONFIG.to_uppercase().into(),
        CONFIG.replace("snack-time", "snack_time").into(),
        CONFIG.replace("snack-time", "snackTime").replace("steady_timing", "SteadyTiming").into(),
        CONFIG.rsplit("\n\n").collect::<Vec<_>>().join("\n").into(),
    ];
    for variant in variants {
        assert_eq!(read(&variant), expected, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn the_printed_config_reads_back_as_the_defaults() {
    assert_eq!(read(Folder::new().run(&["config"]).exits(0).out), read(""));
}

#[test]
fn a_wrong_config_is_named_by_file_line_and_key() {
    let folder = Folder::new();
    let cases = [
        ("max = 80", "mxa = 80", "line 3: energy.mxa", "unknown key"),
        ("max = 80", "max = 80.5", "line 3: energy.max", "80.5"),
        ("max = 80", "max = \"lots\"", "line 3: energy.max", "lots"),
        ("max = 80", "max = -1", "line 3: energy.max", "-1"),
        ("max = 80", "max = 80\nMAX = 81", "line 4: energy.max", "already set on line 3"),
        ("[energy]", "[enregy]", "line 2: enregy", "unknown section"),
        ("\"uncommon\"", "\"rare\"", "line 7: rhythm.gold.food", "rare"),
        ("snack-time", "snack-tim", "line 10: unlocks.songs", "snack-tim"),
        ("steady_timing", "luck", "line 13: review.hold", "luck"),
        ("burst = 10", "burst = 0", "line 16: limits.burst", "1 to"),
        ("burst = 10\n", "burst =", "line 16", "burst"),
    ];
    for (right, wrong, place, cause) in cases {
        folder.write("umpire.toml", CONFIG.replace(right, wrong));
        folder
            .run(&["config", "umpire.toml"])
            .exits(2)
            .complains(&format!("umpire.toml: {place}"))
            .complains(cause);
    }
    folder.run(&["config", "missing.toml"]).exits(2).complains("missing.toml");
}

#[test]
fn a_service_with_a_wrong_config_makes_nothing() {
    let site = Site::new(Mode::Alone).config("[energy]\nmxa = 80");
    site.server("data").refuses_to_start("umpire.toml: line 2: energy.mxa");
    assert!(!site.folder.path("data").exists());
}

#[test]
fn a_config_that_defeats_itself_gets_a_warning() {
    let folder = Folder::new();
    for (config, warning) in [
        ("[energy]\nstart_cost = 500", "line 2: energy.start_cost: a start costs 500, but energy.max is 50"),
        ("[levels]\nmax = 25", "unlocks.pets.luxe: it needs level 30"),
        ("[day]\nrewardedPlays = 0", "line 2: day.rewarded_plays"),
        ("[tickets]\nlife_seconds = 24", "honest plays expire"),
        ("[wind]\nbuff_max_percent = 25", "every buff is 25%"),
        ("[review]\nhold = [\"solver_aim\"]", "holds nothing"),
        ("[http]\ncors_origins = [\"https://game-*.example\"]", "matches no origin"),
    ] {
        folder.write("umpire.toml", config);
        folder
            .run(&["config", "umpire.toml"])
            .exits(0)
            .complains("warning: umpire.toml: ")
            .complains(warning);
    }
    folder.write("umpire.toml", CONFIG);
    assert_eq!(folder.run(&["config", "umpire.toml"]).exits(0).err, "");
    let site = Site::new(Mode::Alone).config("[energy]\nstart_cost = 500").start();
    site.servers[0].waits_to_log("energy.start_cost");
}
