//! Kills, rival processes and a full disk.

use std::fs;
use std::time::{Duration, Instant};

use girb_testkit::cores_of;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use super::*;

/// Every resumption reads the whole file, so the kills are spread over several.
const KILLS_PER_FILE: usize = 5;

#[test]
fn two_hundred_kills_while_saving_lose_no_finished_turn() {
    let scenario = on_wire(Wire::ChatCompletions)
        .with_file(".girbrc", "Girb.configure { |c| c.max_steps = 100_000 }");
    // A question that ends in "?" never gets its answer, so the core saves step after step.
    scenario.model.repeat(Step::from_fn(|request| match request.last_user_text().ends_with('?') {
        true => Step::call("get_session_history", json!({"action": "get_ai_detail"})),
        false => Step::text("Done."),
    }));
    let has_draft = |id: usize| {
        let mut files =
            scenario.project.root().join(".girb/sessions").read_dir().unwrap().flatten();
        files.any(|file| file.file_name().to_string_lossy().starts_with(&format!(".{id}.json.")))
    };
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[5; 32]);
    let mut console = scenario.piped();
    for file in 0..200 / KILLS_PER_FILE {
        console.run(&format!("Girb.debug_session = {file}"));
        let mut finished = Vec::new();
        for number in 0..KILLS_PER_FILE {
            finished.push(format!("question {number}"));
            assert_contains!(console.run(&format!("qq question {number}")), "Done.");
            let core = Pid::from_raw(cores_of(console.pid())[0] as i32);
            console.send("qq for ever?");
            spin_until(|| has_draft(file));
            let moment = Instant::now() + Duration::from_micros(random.next_u64() % 1500);
            spin_until(|| Instant::now() >= moment);
            kill(core, Signal::SIGKILL).unwrap();
            console.finish();
            assert_eq!(scenario.answered_in(&file.to_string()), finished);
        }
    }
    assert_eq!(scenario.model.rejections(), Vec::<String>::new());
}

/// A save is over sooner than a sleep.
fn spin_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "the core never saved");
        std::thread::yield_now();
    }
}

#[test]
fn two_processes_on_one_id_lose_nothing() {
    let scenario = saving_as("shared");
    scenario.model.repeat(Step::text("Done."));
    let mut consoles = [("left", scenario.piped()), ("right", scenario.piped())];
    let mut asked = Vec::new();
    for number in 0..15 {
        for (name, console) in &mut consoles {
            asked.push(format!("{name} {number}"));
            console.send(&format!("qq {name} {number}"));
        }
        consoles.iter_mut().for_each(|(_, console)| assert_lacks!(console.finish(), "girb:"));
    }
    let mut saved = scenario.answered_in("shared");
    saved.sort();
    asked.sort();
    assert_eq!(saved, asked);
}

#[test]
fn a_full_disk_gives_a_warning_and_the_conversation_goes_on() {
    let scenario = saving_as("full");
    let mut console = scenario.piped();
    // The core inherits the limit, and its writes then fail part of the way through.
    console.run("Process.setrlimit(:FSIZE, 4096)");
    scenario.ask(&mut console, "small");
    scenario.script([evaluate("puts 'x' * 9000")]);
    assert_eq!(scenario.ask(&mut console, "large").matches("could not be saved").count(), 1);
    assert_contains!(scenario.ask(&mut console, "next"), "could not be saved");
    assert_contains!(scenario.last_body(), "About small.", "About large.");
    assert_eq!(scenario.answered_in("full"), ["small"]);
}

#[test]
fn what_could_not_be_saved_goes_with_the_next_save() {
    let scenario = saving_as("late");
    let obstacle = scenario.project.root().join(".girb/sessions/.lock");
    fs::create_dir_all(&obstacle).unwrap();
    let mut console = scenario.piped();
    assert_contains!(scenario.ask(&mut console, "one"), "could not be saved");
    fs::remove_dir(obstacle).unwrap();
    scenario.ask(&mut console, "two");
    assert_eq!(scenario.answered_in("late"), ["one", "two"]);
}
