//! Runs a command once and records what its Ruby code did.
