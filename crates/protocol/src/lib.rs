//! The messages between the core and the probe.
