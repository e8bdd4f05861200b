//! Saved and long conversations, and what they must not leak.
