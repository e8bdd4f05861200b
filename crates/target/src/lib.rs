//! A Ruby process as the core sees it.

pub mod embedded;
pub mod project;
