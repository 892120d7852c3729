//! The gateway over HTTP.

mod api;
mod body;
mod cache;
mod guard;
mod openapi;
mod reply;
mod routes;

use std::net::{IpAddr, SocketAddr};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use aiq_store::{Error, Result, Settings, Store};
use tokio::net::TcpListener;

use self::cache::Cache;
use self::guard::Guard;
use crate::local::Local;
use crate::{Clock, Gateway};

/// Requests a second from one address.
pub const DEFAULT_RATE: NonZero<u32> = NonZero::new(100).unwrap();

pub enum Mode {
    /// Also lists the runs in this project's `.aiq/`.
    Local(PathBuf),
    Production,
}

pub struct Options {
    pub listen: SocketAddr,
    pub mode: Mode,
    /// Names, beside loopback's, that a `Host` header may have.
    pub hosts: Vec<String>,
    /// The proxies whose `X-Forwarded-For` is believed.
    pub proxies: Vec<IpAddr>,
    pub rate: NonZero<u32>,
}

/// What every request shares.
struct App {
    gateway: Gateway,
    cache: Cache,
    guard: Guard,
    local: Option<Local>,
}

/// A gateway that has passed its start-up checks and holds its address.
pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
}

impl Server {
    pub async fn bind(settings: &Settings, options: Options, clock: Clock) -> Result<Self> {
        let is_production = matches!(options.mode, Mode::Production);
        let mut unset = if is_production { settings.unset() } else { Vec::new() };
        if options.hosts.is_empty() && (is_production || !options.listen.ip().is_loopback()) {
            unset.push("--host");
        }
        if !unset.is_empty() {
            return Err(Error::Failed(format!("a gateway that others reach needs {}", unset.join(", "))));
        }
        let guard = Guard::new(&options)?;
        let listener = TcpListener::bind(options.listen).await;
        let listener = listener.map_err(|error| {
            Error::Failed(format!("{}: {error}; --listen names another address", options.listen))
        })?;
        let gateway = Gateway::new(Store::open_or_init(settings, clock()).await?, clock);
        gateway.store.buckets.check().await?;
        if is_production {
            gateway.store.require_narrow_login().await?;
            gateway.store.buckets.require_private().await?;
            crate::gateway::in_force(&mut gateway.store.read().await?).await?;
        }
        let local = if let Mode::Local(state) = options.mode { Some(Local::new(state)) } else { None };
        Ok(Self { app: Arc::new(App { gateway, cache: Cache::new(), guard, local }), listener })
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.local_addr().expect("it is bound")
    }

    /// Serves until `stop`, and then finishes the requests at work.
    pub async fn serve(self, stop: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let router = routes::all(self.app.local.is_some()).router(self.app);
        let service = router.into_make_service_with_connect_info::<SocketAddr>();
        let listener =
            axum::serve::ListenerExt::tap_io(self.listener, |stream| drop(stream.set_nodelay(true)));
        Ok(axum::serve(listener, service).with_graceful_shutdown(stop).await?)
    }
}

/// The description of every route.
pub fn openapi() -> serde_json::Value {
    routes::all(true).description.finish()
}
