//! Every route.

use std::sync::Arc;

use aiq_evidence::Role::{self, Publisher, Runner, Verifier};
use aiq_evidence::wire::{Application, Lease, Release};
use aiq_evidence::{Digest, Envelope, alerts};
use aiq_store::{Listing, Result, SCHEMA_VERSION};
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::App;
use super::api::{Api, Call, LOCAL};
use super::body::{self, DOCUMENT_MB, PACKAGE_MB};
use super::openapi::{Access, Content, Route, binary, json_of};
use crate::intake::Holder;
use crate::local::{Project, cells};
use crate::public::{Nothing, analysis, files, instance, rankings, runs, trends};
use crate::status::Status;

const SIGNED: Option<Content> = Some(json_of::<Envelope>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Upload {
    package: Digest,
    position: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Fence {
    package: Digest,
    attempt: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ClaimedBundle {
    package: Digest,
    attempt: u32,
    position: u64,
}

#[derive(Serialize, JsonSchema)]
struct Readiness {
    ready: bool,
    schema_version: i64,
    /// The reference in force. Without one, the gateway takes no evidence.
    reference: Option<Digest>,
}

pub fn all(project: Option<Project>) -> Api {
    let mut api = Api::new();
    public(&mut api);
    listing(&mut api, "/api", Listing::Official);
    listing(&mut api, "/api/calibration", Listing::Calibration);
    if let Some(project) = project {
        local(&mut api, project);
    }
    runner(&mut api);
    verifier(&mut api);
    publisher(&mut api);
    api
}

fn public(api: &mut Api) {
    api.act(get("/api/readiness", "Whether the database and both buckets answer"), None, readiness);
    let route = get("/api/status", "The newest runs, and the progress of a project's unfinished ones");
    api.look(route, |(app, _): (Arc<App>, Nothing)| async move {
        Status::of(&app.gateway.store, app.local.as_deref()).await
    });
    for role in Role::ALL {
        let route = get(&format!("/api/tokens/{role}"), "Whether the token is valid for this role");
        api.look(Route { access: Access::Role(role), ..route }, move |_: (Arc<App>, Nothing)| async move {
            Ok(role)
        });
    }
    api.read(get("/api/leaderboard", "The newest published Official run"), rankings::leaderboard);
    api.read(get("/api/efficiency", "Time, tokens and cost in that run"), rankings::efficiency);
    api.read(
        get("/api/task-coverage", "The corpus's tasks, and their cells in that run"),
        rankings::coverage,
    );
    api.read(get("/api/trends", "Figures by slot, with drift alarms"), trends::official);
    api.read(get("/api/matrix", "The configurations that an Official run takes"), instance::matrix);
    api.read(get("/api/scoring-versions", "Each method that was ever in force"), instance::scoring_versions);
    api.read(get("/api/references", "Each reference, newest first"), instance::references);
    api.read(get("/api/nodes", "Each key, with its role and standing"), instance::nodes);
    api.read(get("/api/attestations", "The attestations of published runs"), runs::attestations);
    api.read(get("/api/speed", "Speed trials by slot"), runs::speed);
    api.download(get("/api/evidence/{digest}", "A signed file, byte for byte"), |call: Call<_>| async move {
        files::signed(call.gateway.store.read().await?, call.parameters).await
    });
    api.read(get("/api/evidence/{digest}/artifacts", "The bundles of a revealed package"), files::bundles);
    api.download(
        get("/api/evidence/{digest}/artifacts/{position}", "One of those, as a tar archive"),
        |call: Call<_>| async move { files::bundle(call.gateway.store.read().await?, call.parameters).await },
    );
}

fn listing(api: &mut Api, prefix: &str, listing: Listing) {
    let route = |rest: &str, summary| get(&format!("{prefix}/runs{rest}"), summary);
    api.read(route("", "The listing's runs in every state, newest first"), move |db, it| {
        runs::list(db, listing, it)
    });
    api.read(route("/{run}", "A run's state and chain of signed files"), move |db, it| {
        runs::one(db, listing, it)
    });
    api.read(route("/{run}/scores", "Its configurations' figures"), move |db, it| {
        runs::scores(db, listing, it)
    });
    api.read(route("/{run}/results", "Its cells"), move |db, it| runs::results(db, listing, it));
    api.read(
        route("/{run}/compare/{a}/{b}", "The paired comparison of two of its configurations"),
        move |db, it| analysis::compare(db, listing, it),
    );
    api.read(
        route("/{run}/calibration", "Gates, difficulties and abilities, fitted to it alone"),
        move |db, it| analysis::calibrate(db, listing, it),
    );
}

fn local(api: &mut Api, project: Project) {
    listing(api, LOCAL, Listing::Local);
    let route = get(&format!("{LOCAL}/trends"), "The project's figures by run, with drift alarms");
    let (timed, folder) = (project.clone(), project.state.join(alerts::FOLDER));
    api.read(route, move |db, paging| project.clone().trends(db, paging));
    let route = get(&format!("{LOCAL}/speed"), "The project's speed trials by slot");
    api.look(route, move |(_, paging): (Arc<App>, _)| timed.clone().speed(paging));
    let route = get(&format!("{LOCAL}/alerts.atom"), "The observer's alerts, as a feed");
    api.text(route, "application/atom+xml; charset=utf-8", folder.join(alerts::FEED_FILE));
    let route = get(&format!("{LOCAL}/metrics"), "The observer's state, for Prometheus");
    api.text(route, "text/plain; version=0.0.4; charset=utf-8", folder.join(alerts::METRICS_FILE));
    let route = |rest: &str, summary| Route {
        access: Access::Launch,
        ..get(&format!("{LOCAL}/runs/{{run}}/{rest}"), summary)
    };
    let own = |app: Arc<App>| app.local.clone().expect("the token was its own");
    api.look(route("cells/{position}", "A cell's checks, changes and attempts"), move |(app, it)| {
        cells::cell(own(app), it)
    });
    api.look(route("artifacts/{digest}/lines", "A stretch of a transcript"), move |(app, it)| {
        cells::lines(own(app), it)
    });
}

fn runner(api: &mut Api) {
    let route = post("/api/registrations", Runner, "Give a slot to an Official run, before it begins");
    api.act(route, Some(json_of::<Application>), |call: Call<Nothing>| async move {
        call.gateway.register(body::document(call.body).await?).await
    });
    api.act(post("/api/submissions", Runner, "Store a package's envelope"), SIGNED, |call: Call<Nothing>| async move {
        call.gateway.submit(body::bytes(call.body, PACKAGE_MB).await?).await
    });
    let route =
        post("/api/submissions/{package}/artifacts/{position}", Runner, "Store its next bundle of artifacts");
    api.act(route, Some(binary), |call: Call<Upload>| async move {
        let Upload { package, position } = call.parameters;
        call.gateway.store.read().await?.queued(package).await?;
        call.gateway.add_bundle(package, position, &body::spooled(call.body).await?).await
    });
    api.act(
        post("/api/speed", Runner, "Store a slot's speed trials"),
        SIGNED,
        |call: Call<Nothing>| async move {
            call.gateway.submit_speed(body::bytes(call.body, DOCUMENT_MB).await?).await
        },
    );
}

fn verifier(api: &mut Api) {
    let claim = |rest: &str| format!("/api/claims/{{package}}/{{attempt}}/{rest}");
    let holder = |call: &Call<Fence>| Holder {
        token: call.token(),
        package: call.parameters.package,
        attempt: call.parameters.attempt,
    };
    let route = post("/api/claims", Verifier, "Lease the next package; null if none is free");
    api.act(route, Some(json_of::<Lease>), |call: Call<Nothing>| async move {
        call.gateway.claim(call.token(), body::document::<Lease>(call.body).await?.seconds).await
    });
    api.act(
        post(&claim("renew"), Verifier, "Extend the lease"),
        Some(json_of::<Lease>),
        move |call: Call<Fence>| async move {
            call.gateway.renew(holder(&call), body::document::<Lease>(call.body).await?.seconds).await
        },
    );
    let route = post(&claim("release"), Verifier, "Give the package back without a verdict");
    api.act(route, Some(json_of::<Release>), move |call: Call<Fence>| async move {
        call.gateway.release(holder(&call), &body::document::<Release>(call.body).await?.reason).await
    });
    let route =
        Route { access: Access::Role(Verifier), ..get(&claim("envelope"), "The claimed package's envelope") };
    api.download(route, move |call: Call<Fence>| async move {
        call.gateway.claimed_file(holder(&call), None).await
    });
    let route =
        Route { access: Access::Role(Verifier), ..get(&claim("artifacts/{position}"), "One of its bundles") };
    api.download(route, |call: Call<ClaimedBundle>| async move {
        let ClaimedBundle { package, attempt, position } = call.parameters;
        call.gateway.claimed_file(Holder { token: call.token(), package, attempt }, Some(position)).await
    });
    let route = post("/api/verifications", Verifier, "End a claim with an attestation or an objection");
    api.act(route, SIGNED, move |call: Call<Fence>| async move {
        call.gateway.conclude(holder(&call), body::bytes(call.body, DOCUMENT_MB).await?).await
    });
    api.act(post("/api/admissions", Verifier, "Admit a calibration's bank"), SIGNED, |call: Call<Nothing>| async move {
        call.gateway.admit(body::bytes(call.body, DOCUMENT_MB).await?).await
    });
}

fn publisher(api: &mut Api) {
    let route = Route {
        access: Access::Role(Publisher),
        ..get("/api/publications/due", "The verified runs that await publication")
    };
    api.act(route, None, |call: Call<Nothing>| async move { call.gateway.due().await });
    api.act(
        post("/api/publications", Publisher, "Publish a verified run"),
        SIGNED,
        |call: Call<Nothing>| async move {
            call.gateway.publish(body::bytes(call.body, DOCUMENT_MB).await?).await
        },
    );
    api.act(
        post("/api/withdrawals", Publisher, "Withdraw a published run"),
        SIGNED,
        |call: Call<Nothing>| async move {
            call.gateway.withdraw(body::bytes(call.body, DOCUMENT_MB).await?).await
        },
    );
    let route = post("/api/disclosures", Publisher, "Open the packages of a revealed corpus");
    api.act(route, SIGNED, |call: Call<Nothing>| async move {
        call.gateway.disclose(body::bytes(call.body, DOCUMENT_MB).await?).await
    });
}

async fn readiness(call: Call<Nothing>) -> Result<Readiness> {
    let reference = call.gateway.store.read().await?.pinned(None).await?.map(|pin| pin.reference.digest());
    call.gateway.store.buckets.check().await?;
    Ok(Readiness { ready: true, schema_version: SCHEMA_VERSION, reference })
}

fn get(path: &str, summary: &'static str) -> Route {
    Route { method: Method::GET, path: path.into(), access: Access::Anyone, summary }
}

fn post(path: &str, role: Role, summary: &'static str) -> Route {
    Route { method: Method::POST, access: Access::Role(role), ..get(path, summary) }
}
