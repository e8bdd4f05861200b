//! HTTP to addresses that are not a model provider's.

use girb_safety::is_loopback;
use reqwest::{Client, Url, redirect};

/// It follows no redirect, since only `url` has been approved.
pub fn client(url: &Url) -> reqwest::Result<Client> {
    let mut builder = Client::builder().redirect(redirect::Policy::none());
    if url.host_str().is_some_and(is_loopback) {
        builder = builder.no_proxy();
    }
    // Loading the system's roots takes time, and fails on a machine that has none.
    if url.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    builder.build()
}
