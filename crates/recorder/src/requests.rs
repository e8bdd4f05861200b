//! A server's requests that fail, as they do. `ruby/lib/girb/recorder/requests.rb` is the other end.

use std::net::{IpAddr, SocketAddr};

use girb_origin::Report;
use girb_trace::Request;

use crate::wire::Fields;

/// Is told of each failing request while its client waits.
pub trait RequestObserver: Send {
    /// `report` has that one failure. `is_repeat` says that the failure before it had the same cause.
    fn failed(&self, report: &Report, is_repeat: bool);

    /// The report as it may be put into a response.
    fn redacted(&self, report: &Report) -> Report;
}

pub(crate) fn read(fields: &mut Fields) -> Option<Request> {
    Some(Request {
        number: fields.number()?,
        method: fields.text()?,
        path: fields.text()?,
        status: fields.number()?,
        positions: fields.number()?..fields.number()?,
        fiber: fields.number()?,
        is_cause_certain: !fields.bytes()?.is_empty(),
    })
}

/// `viewer` is Rails' environment, the peer's address, and the headers in which proxies name a client.
pub(crate) fn may_see_page(viewer: &[String]) -> bool {
    let [environment, peer, lists @ .., forwarded] = viewer else { return false };
    let standard = forwarded.split([',', ';']).filter_map(|pair| {
        let (name, value) = pair.split_once('=')?;
        name.trim().eq_ignore_ascii_case("for").then_some(value)
    });
    let listed = lists.iter().filter(|list| !list.is_empty()).flat_map(|list| list.split(','));
    environment == "development" && is_local(peer) && listed.chain(standard).all(is_local)
}

fn is_local(address: &str) -> bool {
    let address = address.trim().trim_matches('"');
    let with_port = || address.parse::<SocketAddr>().ok().map(|it| it.ip());
    let parsed = address.trim_matches(['[', ']']).parse::<IpAddr>().ok().or_else(with_port);
    parsed.is_some_and(|it| it.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_developer_on_this_machine_sees_the_page() {
        let sees = |fields: [&str; 4]| may_see_page(&fields.map(str::to_owned));
        assert!(sees(["development", "127.0.0.1", "", ""]));
        assert!(sees(["development", "::ffff:127.0.0.1", "::1, 127.0.0.1", "For=\"[::1]:80\""]));
        assert!(!sees(["production", "127.0.0.1", "", ""]));
        assert!(!sees(["staging", "127.0.0.1", "", ""]));
        assert!(!sees(["development", "192.0.2.1", "127.0.0.1", ""]));
        assert!(!sees(["development", "127.0.0.1", "127.0.0.1, 192.0.2.1", ""]));
        assert!(!sees(["development", "127.0.0.1", "", "proto=https;for=_hidden"]));
        assert!(!sees(["development", "", "", ""]) && !may_see_page(&[]));
    }
}
