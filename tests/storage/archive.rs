//! Sealing into an archive, trimming the stream against it, and restoring a lost disk from it.

use std::fs;

use serde_json::json;
use umpire_api::Role;
use umpire_ledger::{Ledger, Tuning};
use umpire_service::ArchivePlace;

use super::{
    damage::{coins, grant},
    files,
};
use crate::harness::{Mode, S3, Site, Streams, assert_has, wait_until};

/// Gives a site the folder `archive`, as all of a cluster's machines would mount it.
pub(super) fn with_shared_folder(site: Site, more: &str) -> Site {
    let url = format!("file://{}", site.folder.path("archive").display());
    site.config(&format!("[archive]\nurl = {url:?}\n{more}"))
}

fn grant_all(site: &Site, numbers: std::ops::Range<u64>) {
    for number in numbers {
        grant(site, number).ok();
    }
}

fn commits_in_stream(site: &Site) -> u64 {
    let streams = Streams::of(site.nats.as_ref().unwrap());
    streams.count(&streams.names().into_iter().find(|name| name.contains("EVENTS")).unwrap())
}

/// Seals 40 grants, adds 4 more, loses the disk, and expects all of them back from a snapshot and the tail.
fn restores_a_lost_disk(site: &mut Site) {
    grant_all(site, 0..40);
    site.as_sam(&["compact"]).exits(0);
    assert_eq!(commits_in_stream(site), 0);
    grant_all(site, 40..44);
    site.kill();
    fs::remove_dir_all(site.folder.path("data/shard-0")).unwrap();
    site.restart();
    assert_has(&site.servers[0].log(), "folded=0");
    grant_all(site, 0..44);
    assert_eq!(coins(site), [11; 4]);
    site.audits_clean();
}

#[test]
fn a_lost_disk_comes_back_from_a_shared_folder_and_the_tail() {
    restores_a_lost_disk(&mut with_shared_folder(Site::new(Mode::Nats), "").start());
}

#[test]
fn s3_holds_the_archive_and_its_outage_delays_only_sealing() {
    let mut s3 = S3::start();
    let mut site = Site::new(Mode::Nats).config("[archive]\nurl = \"s3://umpire/our ledger\"");
    let mut server = site.server("data");
    server.wrapper = s3.environment();
    site.servers = vec![server.start()];
    restores_a_lost_disk(&mut site);

    s3.signal("STOP");
    grant_all(&site, 44..48);
    site.as_sam(&["compact"]).exits(1).prints("archive");
    site.restart();
    let mut ada = site.veteran("ada");
    let submission = ada.play_rhythm();
    assert_eq!(ada.settle(&submission)["payment"], "paid");
    assert!(commits_in_stream(&site) > 4);

    s3.signal("CONT");
    wait_until("the archive is still taken to be down", || {
        site.as_sam(&["compact"]).out.contains("is compacted")
    });
    assert_eq!(commits_in_stream(&site), 0);
    assert_eq!(coins(&site), [12; 4]);
    site.audits_clean();
}

#[test]
fn a_shard_seals_by_itself_and_sled_gives_the_space_back() {
    let site = Site::new(Mode::Alone).config("[storage]\nseal_mib = 1").start();
    grant_all(&site, 0..200);
    wait_until("the first log is still there", || !site.folder.path("data/shard-0/log").exists());
    grant_all(&site, 0..200);
    assert_eq!(coins(&site), [50; 4]);
    site.audits_clean();
}

#[test]
fn nothing_is_sealed_into_a_folder_whose_mount_has_gone() {
    let site = with_shared_folder(Site::new(Mode::Nats), "").start();
    grant_all(&site, 0..4);
    site.as_sam(&["compact"]).exits(0);
    let [mounted, away] = ["archive", "away"].map(|name| site.folder.path(name));
    fs::rename(&mounted, &away).unwrap();
    grant_all(&site, 4..8);
    site.as_sam(&["compact"]).exits(1).prints("is missing");
    assert!(!mounted.exists());
    fs::rename(&away, &mounted).unwrap();
    site.as_sam(&["compact"]).exits(0);
    site.audits_clean();
}

#[test]
fn a_new_archive_must_hold_what_is_sealed() {
    let mut site = Site::new(Mode::Alone).start();
    grant_all(&site, 0..4);
    site.as_sam(&["compact"]).exits(0);
    site.stop();
    let mut site = with_shared_folder(site, "");
    site.servers[0].refuses_to_start("copy all of the old archive");
    let sealed = files::read_all(&site.folder.path("data/archive"));
    files::write_all(&site.folder.path("archive"), &sealed);
    site.restart();
    site.audits_clean();
}

#[test]
fn the_background_check_finds_rot_in_a_segment() {
    let site = Site::new(Mode::Alone).config("[storage]\ncheck_seconds = 1").start();
    grant_all(&site, 0..4);
    site.as_sam(&["compact"]).exits(0);
    let archive = site.folder.path("data/archive");
    let (path, mut bytes) =
        files::read_all(&archive).into_iter().find(|(path, _)| path.extension().is_some()).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(archive.join(&path), bytes).unwrap();
    site.servers[0].waits_to_log(&format!("{} is damaged", path.file_name().unwrap().display()));
    let admin = site.staff(Role::Admin);
    wait_until("it is not counted", || {
        admin.metric(r#"umpire_storage_faults_total{in="check"}"#) >= Some(1.0)
    });
    site.transfer("grants", "ada", "later", json!({"coins": 1})).ok();
}

#[test]
fn the_stream_is_not_trimmed_of_what_a_damaged_segment_holds() {
    let site = with_shared_folder(Site::new(Mode::Nats), "[storage]\nseal_mib = 1").start();
    grant_all(&site, 0..150);
    site.servers[0].waits_to_log("the shard was compacted");
    let archive = site.folder.path("archive");
    let is_segment = |path: &std::path::Path| path.to_string_lossy().ends_with(".commits.zst");
    let (path, mut bytes) =
        files::read_all(&archive).into_iter().rfind(|(path, _)| is_segment(path)).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(archive.join(path), bytes).unwrap();
    site.as_sam(&["compact"]).exits(1).prints("is damaged");
    assert!(commits_in_stream(&site) >= 150);
}

#[test]
fn a_shard_that_is_killed_just_after_sealing_opens_without_its_archive() {
    let mut site = with_shared_folder(Site::new(Mode::Alone), "").start();
    grant_all(&site, 0..8);
    site.stop();
    // The projections are behind what is sealed, and sled still has all of it.
    let folder = umpire_ledger::Folder::new(site.folder.path("data"));
    let identity = folder.identity().unwrap().unwrap();
    let shard =
        ArchivePlace::noted_in(&folder).unwrap().attach(&folder, folder.lock_shard(0).unwrap(), &identity, 0);
    let ledger = Ledger::open(shard.open().unwrap(), &identity, 0, Tuning::default()).unwrap();
    ledger.compaction().seal(&mut |_| Ok(())).unwrap();
    drop(ledger);
    shard.drop_views().unwrap();
    drop(shard);

    fs::rename(site.folder.path("archive"), site.folder.path("away")).unwrap();
    site.restart();
    assert_eq!(coins(&site), [2; 4]);
}

#[test]
fn an_older_copy_of_a_shard_is_refused_if_its_archive_goes_further() {
    let mut site = Site::new(Mode::Alone).start();
    grant_all(&site, 0..4);
    site.stop();
    let shard = site.folder.path("data/shard-0");
    let older = files::read_all(&shard);
    site.restart();
    grant_all(&site, 4..8);
    site.as_sam(&["compact"]).exits(0);
    site.stop();
    files::write_all(&shard, &older);
    site.servers[0].refuses_to_start("the archive goes on past the shard's own files");
}

#[test]
fn a_clusters_stopped_folder_is_not_compacted() {
    let mut site = with_shared_folder(Site::new(Mode::Nats), "").start();
    grant_all(&site, 0..4);
    site.stop();
    site.run(&["ledger", "compact", "--data", "data"]).exits(1).complains("through a running process");
}
