//! CPU time, which other load on the machine hardly changes.

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// The seconds of CPU that a running process has used, in all its threads.
#[cfg(target_os = "linux")]
pub fn cpu_seconds(process: u32) -> f64 {
    let clock = nix::time::clock_getcpuclockid(nix::unistd::Pid::from_raw(process as i32));
    std::time::Duration::from(clock.and_then(|clock| clock.now()).expect("it runs")).as_secs_f64()
}

/// Only Linux shows another process's clock, so elsewhere wall time stands in.
#[cfg(not(target_os = "linux"))]
pub fn cpu_seconds(_process: u32) -> f64 {
    std::time::UNIX_EPOCH.elapsed().expect("the clock is set").as_secs_f64()
}

/// The seconds of CPU that a running process uses during `work`.
pub fn cpu_during(process: u32, work: impl FnOnce()) -> f64 {
    let before = cpu_seconds(process);
    work();
    cpu_seconds(process) - before
}

/// The seconds of CPU used by the commands that `work` runs to their end, and by those that they run.
pub fn cpu_of_commands(work: impl FnOnce()) -> f64 {
    let used = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).expect("the system tells");
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
    };
    let before = used();
    work();
    used() - before
}
