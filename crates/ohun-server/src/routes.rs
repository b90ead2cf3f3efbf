//! What is served at each path.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};
use ohun_calls::{DocumentCall, Request as Call};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::error::ApiError;
use crate::queue::Queue;
use crate::{body, call, form, guard, page};

const JSON: &str = "application/json";
const FILE: &str = "application/octet-stream";

pub fn router(queue: Arc<Queue>, is_local: bool) -> Router {
    let refusing = |status, message: &str| {
        let error = ApiError(status, message.to_owned());
        async move || error
    };
    let files = page::FILES.iter().map(|&(path, kind, bytes)| (path, fixed(kind, bytes)));
    files
        .fold(Router::new(), |router, (path, file)| router.route(path, file))
        .route("/health", fixed(JSON, r#"{"status":"ok"}"#))
        .route("/openapi.json", fixed(JSON, include_str!("openapi.json")))
        .route("/v1/models", fixed(JSON, json!({ "models": queue.models().listing() }).to_string()))
        .route("/v1/restore", taking_json(Call::Restore))
        .route("/v1/check", taking_json(Call::Check))
        .route("/v1/tag", taking_json(Call::Tag))
        .route("/v1/strip", taking_json(Call::Strip))
        .route("/v1/normalize", taking_json(Call::Normalize))
        .route("/v1/documents/text", taking_form(DocumentCall::Text, JSON))
        .route("/v1/documents/restore", taking_form(DocumentCall::Restore, FILE))
        .route("/v1/documents/check", taking_form(DocumentCall::Check, JSON))
        .route("/v1/documents/strip", taking_form(DocumentCall::Strip, FILE))
        .route("/v1/documents/normalize", taking_form(DocumentCall::Normalize, FILE))
        .fallback(refusing(StatusCode::NOT_FOUND, "there is no such path; see /openapi.json"))
        .method_not_allowed_fallback(refusing(
            StatusCode::METHOD_NOT_ALLOWED,
            "this path takes another method",
        ))
        // The queue has its own limit.
        .layer(DefaultBodyLimit::disable())
        .layer(middleware::from_fn_with_state(is_local, guard::guard))
        .with_state(queue)
}

fn fixed(kind: &'static str, bytes: impl Into<Bytes>) -> MethodRouter<Arc<Queue>> {
    let bytes = bytes.into();
    get(async move || typed(kind, bytes))
}

fn taking_json<T: DeserializeOwned + 'static>(wrap: fn(T) -> Call) -> MethodRouter<Arc<Queue>> {
    post(async move |State(queue): State<Arc<Queue>>, request: Request| {
        let (bytes, ticket) = body::read(&queue, request.into_body(), false).await?;
        queue.answer(call::from_json(bytes, wrap), ticket).await.map(|answer| typed(JSON, answer))
    })
}

fn taking_form(call: DocumentCall, kind: &'static str) -> MethodRouter<Arc<Queue>> {
    post(async move |State(queue): State<Arc<Queue>>, request: Request| {
        let (head, body) = request.into_parts();
        let (bytes, ticket) = body::read(&queue, body, true).await?;
        let form = Multipart::from_request(Request::from_parts(head, bytes.into()), &()).await;
        let form =
            form.map_err(|_| ApiError::bad_request("the body must be multipart/form-data"))?;
        let (file, fields) = form::read(form, queue.limits().body).await?;
        let call = Box::new(move || Ok(Call::Document(call, file, fields)));
        queue.answer(call, ticket).await.map(|answer| typed(kind, answer))
    })
}

fn typed(kind: &'static str, bytes: Bytes) -> Response {
    ([(header::CONTENT_TYPE, kind)], bytes).into_response()
}

#[cfg(test)]
mod tests;
