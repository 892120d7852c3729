//! The gateway over HTTP.

mod api;
mod body;
mod cache;
mod guard;
mod openapi;
mod reply;
mod routes;
mod workbench;

use std::net::{IpAddr, SocketAddr};
use std::num::NonZero;
use std::sync::Arc;

use aiq_store::{Error, Result, Settings, Store};
use axum::Router;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use self::cache::Cache;
use self::guard::Guard;
pub(crate) use self::reply::log;
use crate::local::{Local, Project};
use crate::{Clock, Gateway};

/// Requests a second from one address.
pub const DEFAULT_RATE: NonZero<u32> = NonZero::new(100).unwrap();

pub enum Mode {
    /// Also lists the runs in this project's `.aiq/`.
    Local(Project),
    Production,
}

pub struct Options {
    pub listen: SocketAddr,
    pub mode: Mode,
    /// Names, beside loopback's, that a `Host` header may have.
    pub hosts: Vec<String>,
    /// The origin to which readers of any other host but loopback are sent.
    pub canonical: Option<String>,
    /// The proxies whose `X-Forwarded-For` is believed.
    pub proxies: Vec<IpAddr>,
    pub rate: NonZero<u32>,
}

impl Options {
    /// For readers on this machine alone.
    pub fn new(listen: SocketAddr, mode: Mode) -> Self {
        Self { listen, mode, hosts: Vec::new(), canonical: None, proxies: Vec::new(), rate: DEFAULT_RATE }
    }
}

/// What every request shares.
struct App {
    gateway: Gateway,
    cache: Cache,
    guard: Guard,
    local: Option<Arc<Local>>,
    local_cache: Cache,
}

/// A gateway that has passed its start-up checks and holds its address.
pub struct Server {
    app: Arc<App>,
    router: Router,
    listener: TcpListener,
}

impl Server {
    pub async fn bind(settings: &Settings, options: Options, clock: Clock) -> Result<Self> {
        let is_production = matches!(options.mode, Mode::Production);
        let mut unset = if is_production { settings.unset() } else { Vec::new() };
        let is_private = options.hosts.is_empty() && options.canonical.is_none();
        if is_private && (is_production || !options.listen.ip().is_loopback()) {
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
        let (project, mut local) =
            (if let Mode::Local(project) = options.mode { Some(project) } else { None }, None);
        if let Some(project) = project.clone() {
            local = Some(Arc::new(Local::open(project, is_private.then(draw_token).transpose()?).await?));
        }
        let app = Arc::new(App { gateway, cache: Cache::new(), guard, local, local_cache: Cache::new() });
        Ok(Self { router: routes::all(project).router(app.clone()), app, listener })
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.local_addr().expect("it is bound")
    }

    /// The first page on this machine, with the token that opens cells. A fragment reaches no log.
    pub fn link(&self) -> String {
        let token = self.app.local.as_ref().and_then(|local| local.token.as_ref());
        format!(
            "http://{}/{}",
            self.address(),
            token.map(|token| format!("#token={token}")).unwrap_or_default()
        )
    }

    /// Serves until `stop`, and then finishes the requests at work.
    pub async fn serve(self, stop: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let service = self.router.into_make_service_with_connect_info::<SocketAddr>();
        let listener =
            axum::serve::ListenerExt::tap_io(self.listener, |stream| drop(stream.set_nodelay(true)));
        let indexing = self.app.local.clone().map(|local| tokio::spawn(local.keep_up()));
        let served = axum::serve(listener, service).with_graceful_shutdown(stop).await;
        indexing.inspect(JoinHandle::abort);
        Ok(served?)
    }
}

fn draw_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::Failed(format!("no randomness for a token: {error}")))?;
    Ok(hex::encode(bytes))
}

/// The description of every route.
pub fn openapi() -> serde_json::Value {
    let project = Project { state: Default::default(), schedule: Vec::new(), unfinished: Arc::new(Vec::new) };
    routes::all(Some(project)).description.finish()
}
