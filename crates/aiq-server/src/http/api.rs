//! Adds a route to the router and to its description at once, so that the two cannot part.

use std::path::PathBuf;
use std::sync::Arc;

use aiq_evidence::official::Ground;
use aiq_evidence::{Digest, insist, json};
use aiq_store::{Object, Result, Session};
use axum::Router;
use axum::body::Body;
use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, on};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::openapi::{Access, Content, Description, Route, binary, json_of, text};
use super::{App, guard, reply, workbench};
use crate::Gateway;
use crate::public::Nothing;

pub const LOCAL: &str = "/api/local";

pub struct Api {
    router: Router<Arc<App>>,
    pub description: Description,
}

/// A request that has passed its token's check.
pub struct Call<P> {
    pub gateway: Gateway,
    /// The token's id; null on a route that needs none.
    token: Option<Digest>,
    pub parameters: P,
    pub body: Body,
}

impl<P> Call<P> {
    pub fn token(&self) -> Digest {
        self.token.expect("the route has a role")
    }
}

pub trait Parameters: DeserializeOwned + JsonSchema + Send + 'static {}
impl<P: DeserializeOwned + JsonSchema + Send + 'static> Parameters for P {}

/// An asynchronous function that can be shared between threads.
pub trait Handler<I, O>: Clone + Send + Sync + 'static {
    fn call(&self, input: I) -> impl Future<Output = Result<O>> + Send;
}

impl<I, O, F, W> Handler<I, O> for F
where
    F: Fn(I) -> W + Clone + Send + Sync + 'static,
    W: Future<Output = Result<O>> + Send,
{
    fn call(&self, input: I) -> impl Future<Output = Result<O>> + Send {
        self(input)
    }
}

impl Api {
    pub fn new() -> Self {
        Self { router: Router::new(), description: Description::new() }
    }

    /// A public answer, cached and tagged.
    pub fn read<P: Parameters, R: Serialize + JsonSchema + 'static, W>(
        &mut self,
        route: Route,
        read: impl Fn(Session, P) -> W + Clone + Send + Sync + 'static,
    ) where
        W: Future<Output = Result<R>> + Send,
    {
        self.add(route, None, json_of::<R>, move |(app, parts, call): (Arc<App>, Parts, Call<P>)| {
            let read = read.clone();
            async move {
                let (store, cache) = match app.local.as_ref().filter(|_| parts.uri.path().starts_with(LOCAL))
                {
                    None => (&app.gateway.store, &app.cache),
                    Some(local) => {
                        local.catch_up().await?;
                        app.local_cache.forget().await;
                        (&local.store, &app.local_cache)
                    }
                };
                let make = async { Ok(json::compact(&read(store.read().await?, call.parameters).await?)) };
                cache.respond(store, parts.uri.to_string(), &parts.headers, make).await
            }
        });
    }

    /// A route that answers afresh each time, and may change the store.
    pub fn act<P: Parameters, R: Serialize + JsonSchema + Send + 'static>(
        &mut self,
        route: Route,
        request: Option<Content>,
        act: impl Handler<Call<P>, R>,
    ) {
        self.add(route, request, json_of::<R>, move |(app, _, call): (Arc<App>, Parts, Call<P>)| {
            let act = act.clone();
            async move {
                let answer = act.call(call).await;
                app.cache.forget().await;
                Ok(reply::document(&answer?))
            }
        });
    }

    /// A route that answers afresh each time, and changes nothing.
    pub fn look<P: Parameters, R: Serialize + JsonSchema + Send + 'static>(
        &mut self,
        route: Route,
        look: impl Handler<(Arc<App>, P), R>,
    ) {
        self.add(route, None, json_of::<R>, move |(app, _, call): (Arc<App>, Parts, Call<P>)| {
            let look = look.clone();
            async move { Ok(reply::document(&look.call((app, call.parameters)).await?)) }
        });
    }

    /// A route that streams the object which `choose` allows.
    pub fn download<P: Parameters>(&mut self, route: Route, choose: impl Handler<Call<P>, Object>) {
        self.add(route, None, binary, move |(app, _, call): (Arc<App>, Parts, Call<P>)| {
            let choose = choose.clone();
            async move { reply::file(&app.gateway.store.buckets, &choose.call(call).await?).await }
        });
    }

    /// A route that passes on a file of the observer's.
    pub fn text(&mut self, route: Route, media_type: &'static str, file: PathBuf) {
        self.add(route, None, text, move |_: (Arc<App>, Parts, Call<Nothing>)| {
            let file = file.clone();
            async move {
                insist!(file.exists(), NotFound, "no scheduled run has woken in this project yet");
                Ok(([(CONTENT_TYPE, media_type)], tokio::fs::read(file).await?).into_response())
            }
        });
    }

    pub fn router(self, app: Arc<App>) -> Router {
        let description = Arc::new(self.description.finish());
        self.router
            .route("/api/openapi.json", axum::routing::get(async move || reply::document(&*description)))
            .method_not_allowed_fallback(workbench::serve)
            .fallback(workbench::serve)
            .layer(axum::middleware::from_fn_with_state(app.clone(), guard::screen))
            .with_state(app)
    }

    fn add<P: Parameters>(
        &mut self,
        route: Route,
        request: Option<Content>,
        answer: Content,
        respond: impl Handler<(Arc<App>, Parts, Call<P>), Response>,
    ) {
        self.description.add::<P>(&route, request, answer);
        let access = route.access;
        let handle = move |State(app): State<Arc<App>>, request: Request| async move {
            let (mut parts, body) = request.into_parts();
            let response = async {
                let token = match access {
                    Access::Anyone => None,
                    Access::Role(role) => {
                        Some(app.gateway.store.read().await?.authenticate(bearer(&parts)?, role).await?)
                    }
                    Access::Launch => {
                        // Digests are compared, so the time taken tells nothing of the token.
                        let given = Some(Digest::of(bearer(&parts)?));
                        let own = app.local.as_ref().and_then(|local| local.token.as_ref()).map(Digest::of);
                        insist!(given == own, Unauthenticated, "open the link that this aiq serve printed");
                        given
                    }
                };
                let call = Call {
                    gateway: app.gateway.clone(),
                    token,
                    parameters: parameters(&mut parts).await?,
                    body,
                };
                respond.call((app, parts, call)).await
            };
            response.await.unwrap_or_else(|error| reply::refuse(&error))
        };
        let method = MethodFilter::try_from(route.method).expect("the method is a usual one");
        self.router = std::mem::take(&mut self.router).route(&route.path, on(method, handle));
    }
}

fn bearer(parts: &Parts) -> Result<&str> {
    let header = parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token =
        header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
    Ok(token.ok_or_else(|| Ground::Unauthenticated.because("this route needs a bearer token"))?)
}

/// The path's parameters and the query's, as one.
async fn parameters<P: Parameters>(parts: &mut Parts) -> Result<P> {
    let malformed = |error: &dyn std::fmt::Display| {
        Ground::Malformed.because(format!("a parameter is malformed: {error}"))
    };
    let path = RawPathParams::from_request_parts(parts, &()).await.map_err(|error| malformed(&error))?;
    let path =
        serde_urlencoded::to_string(path.iter().collect::<Vec<_>>()).map_err(|error| malformed(&error))?;
    let all = format!("{path}&{}", parts.uri.query().unwrap_or_default());
    insist!(!all.contains("%00"), Malformed, "a parameter holds a NUL character");
    Ok(serde_urlencoded::from_str(&all).map_err(|error| malformed(&error))?)
}
