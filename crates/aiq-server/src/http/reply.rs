//! Answers and refusals as responses.

use aiq_evidence::json;
use aiq_evidence::official::Ground;
use aiq_evidence::wire::Refused;
use aiq_store::{Buckets, Error, Object, Result};
use axum::body::Body;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

pub const JSON: &str = "application/json";
pub const BYTES: &str = "application/octet-stream";

pub fn document(value: &impl Serialize) -> Response {
    ([(CONTENT_TYPE, JSON)], json::compact(value)).into_response()
}

pub async fn file(buckets: &Buckets, object: &Object) -> Result<Response> {
    aiq_evidence::insist!(buckets.has(object).await?, NotFound, "the file is not kept");
    let found = buckets.get(object).await?;
    let headers = [(CONTENT_TYPE, BYTES.to_owned()), (CONTENT_LENGTH, found.meta.size.to_string())];
    Ok((headers, Body::from_stream(found.into_stream())).into_response())
}

/// A failure of the store goes to the log, since it can name hosts and paths.
pub fn refuse(error: &Error) -> Response {
    let error = match error {
        Error::Refused(refusal) => refusal.clone(),
        Error::Failed(_) => {
            log(error);
            Ground::Unavailable.because("the gateway cannot reach its store now; its log says why")
        }
    };
    let status = status(error.code);
    let mut response = (status, document(&Refused { error })).into_response();
    let advice = match status {
        StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, "1")),
        _ => None,
    };
    response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

pub fn log(error: &Error) {
    eprintln!("error: {}", error.to_string().escape_debug());
}

fn status(ground: Ground) -> StatusCode {
    match ground {
        Ground::Malformed => StatusCode::BAD_REQUEST,
        Ground::Unauthenticated => StatusCode::UNAUTHORIZED,
        Ground::WrongRole
        | Ground::Private
        | Ground::UnknownKey
        | Ground::RetiredKey
        | Ground::RevokedKey => StatusCode::FORBIDDEN,
        Ground::NotFound => StatusCode::NOT_FOUND,
        Ground::Conflict | Ground::LeaseLost | Ground::NoReference => StatusCode::CONFLICT,
        Ground::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Ground::UnexpectedHost => StatusCode::MISDIRECTED_REQUEST,
        Ground::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        Ground::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    }
}
