//! Compiles `crates/tape` into the Ruby extension that the binary embeds. Cargo cannot yet depend on
//! a shared library of its own. The extension only saves time, so a build without it goes on.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=crates/tape/src");
    let variable = |name: &str| env::var(name).expect("Cargo sets it");
    let library = PathBuf::from(variable("OUT_DIR")).join("extension");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["crates/tape/src/lib.rs", "--crate-name=girb_tape", "--crate-type=cdylib"]);
    rustc.args(["--edition=2024", "-Copt-level=3", "-Cpanic=abort", "-Clto", "-Cstrip=symbols"]);
    rustc.args(["-Ctarget-feature=-crt-static", "--target", &variable("TARGET")]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    if variable("CARGO_CFG_TARGET_OS") == "macos" {
        // Ruby's functions are found in the process that loads it.
        rustc.arg("-Clink-arg=-Wl,-undefined,dynamic_lookup");
    }
    let output = rustc.arg("-o").arg(&library).output().expect("rustc starts");
    if !output.status.success() {
        println!("cargo::warning=crates/tape did not build, so this girb will record more slowly");
        for line in String::from_utf8_lossy(&output.stderr).lines() {
            println!("cargo::warning={line}");
        }
        fs::write(library, []).expect("OUT_DIR is writable");
    }
}
