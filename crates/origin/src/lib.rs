//! Finds where a bad value came from, given a recording and the source.
