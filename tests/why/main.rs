//! `girb why` on real Rubies.

mod cases;
mod endings;
mod expectations;
mod fidelity;
mod generated;
mod library;
mod native;
mod origins;
mod pollution;
mod questions;
mod rails;
mod rails_cases;
mod ranking;
mod report;
mod saved;
mod servers;
mod sources;
mod suites;
mod support;
mod threads;
mod trace;
mod truth;
