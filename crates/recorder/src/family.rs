//! The processes that a command has started.

use nix::unistd::Pid;

/// A process and its descendants.
pub fn family_of(root: Pid) -> Vec<Pid> {
    let parents = parents_from_proc().or_else(parents_from_ps).unwrap_or_default();
    let mut family = vec![root.as_raw()];
    let mut index = 0;
    while let Some(&parent) = family.get(index) {
        family.extend(parents.iter().filter(|(_, own)| *own == parent).map(|(pid, _)| *pid));
        index += 1;
    }
    family.into_iter().map(Pid::from_raw).collect()
}

fn parents_from_proc() -> Option<Vec<(i32, i32)>> {
    let parents = std::fs::read_dir("/proc").ok()?.flatten().filter_map(|entry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        Some((pid, stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?))
    });
    Some(parents.collect())
}

fn parents_from_ps() -> Option<Vec<(i32, i32)>> {
    let listing =
        std::process::Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output().ok()?;
    let numbers: Vec<i32> =
        String::from_utf8_lossy(&listing.stdout).split_whitespace().flat_map(str::parse).collect();
    Some(numbers.as_chunks().0.iter().map(|&[pid, parent]| (pid, parent)).collect())
}
