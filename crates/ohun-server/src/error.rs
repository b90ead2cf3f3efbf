//! Why a request gets no result.

use std::fmt::Display;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

/// A status, and a message that goes to the client alone.
#[derive(Clone, Debug)]
pub struct ApiError(pub StatusCode, pub String);

impl ApiError {
    pub fn bad_request(cause: impl Display) -> Self {
        Self(StatusCode::BAD_REQUEST, cause.to_string())
    }

    pub fn too_large(what: &str, limit: usize) -> Self {
        Self(StatusCode::PAYLOAD_TOO_LARGE, format!("{what} is over the limit of {limit} bytes"))
    }

    pub fn busy() -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, "the queue is full; try again shortly".to_owned())
    }
}

impl From<ohun_calls::Error> for ApiError {
    fn from(error: ohun_calls::Error) -> Self {
        let status = match error {
            ohun_calls::Error::TooMuchText(_) => StatusCode::PAYLOAD_TOO_LARGE,
            _ if error.is_model_failure() => StatusCode::BAD_GATEWAY,
            _ => StatusCode::BAD_REQUEST,
        };
        Self(status, ohun::text::full_message(&error))
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let Self(status, message) = self;
        let body = serde_json::json!({ "error": message }).to_string();
        let mut response =
            (status, [(header::CONTENT_TYPE, "application/json")], body).into_response();
        if status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}
