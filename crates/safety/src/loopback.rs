//! Which hosts are this machine, without looking up a name.

use std::net::IpAddr;

/// `host` may be in a URL's brackets. A connection to the unspecified address, which servers print, stays here too.
pub fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']).to_ascii_lowercase();
    match host.parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_only_looks_local_is_not() {
        for host in ["localhost", "Shop.localhost", "127.0.0.2", "[::1]", "::1", "0.0.0.0"] {
            assert!(is_loopback(host), "{host}");
        }
        for host in ["", "localhost.test", "notlocalhost", "127.0.0.1.test", "192.0.2.1"] {
            assert!(!is_loopback(host), "{host}");
        }
    }
}
