//! `aiq serve`

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::num::NonZero;
use std::sync::Arc;

use aiq_evidence::Time;
use aiq_server::{DEFAULT_RATE, Mode, Options, Server};
use clap::Args;
use miette::{IntoDiagnostic, Result};
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};

use super::ProjectChoice;
use crate::output::{Output, Verdict};

#[derive(Args)]
pub struct Serve {
    /// An address and port, or only a port on loopback; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7272", value_parser = address)]
    listen: SocketAddr,
    /// Serve the public: require PostgreSQL, S3, a reference and --host, and list no local run
    #[arg(long)]
    production: bool,
    /// A name by which others reach this server; may be repeated
    #[arg(long, value_name = "NAME")]
    host: Vec<String>,
    /// Believe the X-Forwarded-For header of this proxy; may be repeated
    #[arg(long, value_name = "IP")]
    proxy: Vec<IpAddr>,
    /// Requests a second from one address
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RATE)]
    rate: NonZero<u32>,
    #[command(flatten)]
    project: ProjectChoice,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.trim_start_matches(':').parse::<u16>();
    let text = port.map_or(text.to_owned(), |port| format!("127.0.0.1:{port}"));
    text.to_socket_addrs()
        .ok()
        .and_then(Iterator::min)
        .ok_or("give an address and port, such as 127.0.0.1:7272")
}

impl Serve {
    pub fn execute(self, output: Output) -> Result<Verdict> {
        let mode = if self.production {
            Mode::Production
        } else {
            Mode::Local(self.project.state().folder().into())
        };
        let options =
            Options { listen: self.listen, mode, hosts: self.host, proxies: self.proxy, rate: self.rate };
        self.project.with_store(|settings| async move {
            let [interrupt, terminate] = [SignalKind::interrupt(), SignalKind::terminate()].map(signal);
            let (mut interrupt, mut terminate) = (interrupt.into_diagnostic()?, terminate.into_diagnostic()?);
            let server = Server::bind(&settings, options, Arc::new(Time::now)).await?;
            let url = format!("http://{}", server.address());
            output.print(&json!({"url": url}), |_| {
                format!("Serving {url}; {url}/api/openapi.json lists the routes.")
            });
            let stop = async move {
                tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            };
            server.serve(stop).await?;
            Ok(Verdict::Done)
        })
    }
}
