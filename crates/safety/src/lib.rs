//! Judges what an action would do, and finds secrets in text.
