//! Reads a request's body, within the limits and only if the queue has room for it.

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use http_body_util::BodyExt;
use tokio::time::timeout;

use crate::error::ApiError;
use crate::queue::{Queue, Ticket};

pub async fn read(
    queue: &Queue,
    mut body: Body,
    is_document: bool,
) -> Result<(Bytes, Ticket), ApiError> {
    let allowed = queue.limits().timeout;
    let Ok(read) = timeout(allowed, admit(queue, &mut body, is_document)).await else {
        let message = format!("the body did not arrive within {} seconds", allowed.as_secs());
        return Err(ApiError(StatusCode::REQUEST_TIMEOUT, message));
    };
    if let Err(ApiError(status, _)) = &read {
        // Were the rest unread, a client that is still sending would get a reset in place of its error.
        let rest = tokio::spawn(timeout(allowed, discard(body)));
        // Not every client copes with an early answer, so only a body past the limit gets one.
        if *status != StatusCode::PAYLOAD_TOO_LARGE {
            rest.await.ok();
        }
    }
    read
}

async fn admit(
    queue: &Queue,
    body: &mut Body,
    is_document: bool,
) -> Result<(Bytes, Ticket), ApiError> {
    let declared = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let mut ticket = queue.ticket(declared, is_document)?;
    let mut bytes = Vec::with_capacity(declared);
    while let Some(frame) = body.frame().await {
        let frame =
            frame.map_err(|error| ApiError::bad_request(format!("the body is broken: {error}")))?;
        let data = frame.into_data().unwrap_or_default();
        queue.extend(&mut ticket, bytes.len() + data.len())?;
        bytes.extend_from_slice(&data);
    }
    Ok((bytes.into(), ticket))
}

async fn discard(mut body: Body) {
    while let Some(Ok(_)) = body.frame().await {}
}
