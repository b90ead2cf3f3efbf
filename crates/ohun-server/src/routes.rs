//! What is served at each path.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};

use crate::calls::Call;
use crate::documents::Upload;
use crate::queue::Queue;
use crate::refusal::Refusal;
use crate::{body, guard, page};

const JSON: &str = "application/json";
const FILE: &str = "application/octet-stream";

pub fn router(queue: Arc<Queue>, is_local: bool) -> Router {
    let refusing = |status, message: &str| {
        let refusal = Refusal(status, message.to_owned());
        async move || refusal
    };
    let files = page::FILES.iter().map(|&(path, kind, bytes)| (path, fixed(kind, bytes)));
    files
        .fold(Router::new(), |router, (path, file)| router.route(path, file))
        .route("/health", fixed(JSON, r#"{"status":"ok"}"#))
        .route("/openapi.json", fixed(JSON, include_str!("openapi.json")))
        .route("/v1/models", fixed(JSON, queue.models().listing()))
        .route("/v1/restore", taking_json(Call::Restore))
        .route("/v1/tag", taking_json(Call::Tag))
        .route("/v1/documents/text", taking_form(Call::DocumentText, JSON))
        .route("/v1/documents/restore", taking_form(Call::RestoreDocument, FILE))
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

fn taking_json(call: fn(Bytes) -> Call) -> MethodRouter<Arc<Queue>> {
    post(async move |State(queue): State<Arc<Queue>>, request: Request| {
        let (bytes, ticket) = body::read(&queue, request.into_body(), false).await?;
        queue.answer(call(bytes), ticket).await.map(|answer| typed(JSON, answer))
    })
}

fn taking_form(call: fn(Upload) -> Call, kind: &'static str) -> MethodRouter<Arc<Queue>> {
    post(async move |State(queue): State<Arc<Queue>>, request: Request| {
        let (head, body) = request.into_parts();
        let (bytes, ticket) = body::read(&queue, body, true).await?;
        let form = Multipart::from_request(Request::from_parts(head, bytes.into()), &()).await;
        let form = form.map_err(|_| Refusal::bad("the body must be multipart/form-data"))?;
        let upload = Upload::read(form).await?;
        queue.answer(call(upload), ticket).await.map(|answer| typed(kind, answer))
    })
}

fn typed(kind: &'static str, bytes: Bytes) -> Response {
    ([(header::CONTENT_TYPE, kind)], bytes).into_response()
}
