//! Addresses to which it is safe to send a secret.

use std::time::Duration;

use miette::{IntoDiagnostic, Result};
use reqwest::blocking::Client;
use url::{Host, Url};

/// One that is encrypted, or on this machine.
#[derive(Clone, Debug)]
pub struct Address(Url);

impl std::str::FromStr for Address {
    type Err = &'static str;

    /// Reads the address of a server, below which its routes lie.
    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let address = Self::exact(&format!("{}/", text.trim().trim_end_matches('/')))?;
        if !address.0.username().is_empty() || address.0.query().is_some() {
            return Err("the address takes no login or query");
        }
        Ok(address)
    }
}

impl Address {
    /// Reads the address of one route, and adds nothing to it.
    pub fn exact(text: &str) -> std::result::Result<Self, &'static str> {
        let address =
            Url::parse(text.trim()).map(Self).map_err(|_| "the address must begin with https://")?;
        match address.0.scheme() {
            "https" => Ok(address),
            "http" if address.is_loopback() => Ok(address),
            _ => Err(
                "the address must begin with https://, or with http:// on loopback, since secrets go to it",
            ),
        }
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    /// A client that follows no redirect. The timeout is for one whole request.
    pub fn client(&self, timeout: Duration) -> Result<Client> {
        let builder = Client::builder().connect_timeout(Duration::from_secs(20)).timeout(timeout);
        let builder = builder.redirect(reqwest::redirect::Policy::none());
        let builder = if self.is_loopback() { builder.no_proxy() } else { builder };
        let builder = if self.0.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
        builder.build().into_diagnostic()
    }

    fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }
}
