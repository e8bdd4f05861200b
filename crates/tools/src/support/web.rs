//! HTTP to addresses that are not a model provider's.

use std::net::IpAddr;

use reqwest::{Client, Url, redirect};

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

/// It follows no redirect, since only `url` has been approved.
pub fn client(url: &Url) -> reqwest::Result<Client> {
    let mut builder = Client::builder().redirect(redirect::Policy::none());
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    // Loading the system's roots takes time, and fails on a machine that has none.
    if url.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    builder.build()
}
