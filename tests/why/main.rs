//! `girb why` on real Rubies.

mod cases;
mod endings;
mod expectations;
mod fidelity;
mod generated;
mod library;
mod origins;
mod rails;
mod ranking;
mod report;
mod saved;
mod sources;
mod suites;
mod support;
mod trace;
mod truth;
