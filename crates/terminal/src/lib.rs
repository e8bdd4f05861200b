//! Turns Markdown and untrusted text into terminal output.
//!
//! Everything here returns strings and nothing prints.

mod highlight;
mod markdown;
mod screen;
mod text;
mod wrap;

pub use markdown::MarkdownStream;
pub use screen::{Screen, Tone};
pub use text::{display_width, one_line, visible};
