//! A loopback server for tests that speaks each provider's wire format.
