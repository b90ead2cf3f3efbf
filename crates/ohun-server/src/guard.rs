//! Keeps other sites' pages away from a service on this machine.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::error::ApiError;

/// The page may load nothing from elsewhere, and no other page may frame it.
const POLICY: &str = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'";

pub async fn guard(State(is_local): State<bool>, request: Request, next: Next) -> Response {
    let mut response = match is_local.then(|| fault(request.headers())).flatten() {
        Some(fault) => ApiError(StatusCode::FORBIDDEN, fault.to_owned()).into_response(),
        None => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// A foreign `Host` is how a page whose name has been pointed at this machine shows itself.
fn fault(headers: &HeaderMap) -> Option<&'static str> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    let is_own =
        |origin: &str| origin.strip_prefix("http://").is_some_and(|o| o.eq_ignore_ascii_case(host));
    if host.contains('@') || !host.parse().is_ok_and(|host: Authority| is_loopback(host.host())) {
        Some("the Host must be localhost or a loopback address")
    } else if !text(header::ORIGIN).is_none_or(is_own) {
        Some("requests from another origin are refused")
    } else {
        None
    }
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}
