//! Looks at processes that a test has started.

use std::process::Command;
use std::time::{Duration, Instant};

/// The ids of the live cores that serve the console with the id `owner`.
pub fn cores_of(owner: u32) -> Vec<u32> {
    let listing = Command::new("ps").args(["-A", "-ww", "-o", "pid=,args="]).output().expect("ps");
    let ending = format!("girb core {owner} --detached");
    let listing = String::from_utf8_lossy(&listing.stdout);
    let lines = listing.lines().filter(|line| line.ends_with(&ending));
    lines.filter_map(|line| line.split_whitespace().next()?.parse().ok()).collect()
}

/// For a change that gives no sign of itself to wait for, such as the end of a detached process.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
