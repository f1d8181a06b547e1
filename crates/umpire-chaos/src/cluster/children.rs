//! The child processes of a process, which for a service are its runners.

use std::fs;

/// Those that have not ended.
pub(crate) fn children_of(parent: u32) -> Vec<u32> {
    let child = |entry: fs::DirEntry| {
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        let mut after_name = stat.rsplit_once(") ")?.1.split(' ');
        let is_wanted = after_name.next()? != "Z" && after_name.next()? == parent.to_string();
        entry.file_name().to_str()?.parse().ok().filter(|_| is_wanted)
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
