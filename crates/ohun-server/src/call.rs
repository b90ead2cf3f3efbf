//! Turns the bodies of requests into calls, and their results into bodies.

use axum::body::Bytes;
use ohun_calls::{Models, Request, Response};
use serde::de::DeserializeOwned;

use crate::error::ApiError;

/// A request whose body has arrived. It is parsed by a worker, since the body may be long.
pub type Call = Box<dyn FnOnce() -> Result<Request, ApiError> + Send>;

/// The call whose JSON is `body`.
pub fn from_json<T: DeserializeOwned + 'static>(body: Bytes, request: fn(T) -> Request) -> Call {
    Box::new(move || parse(&body).map(request))
}

/// The body of the answer to each call.
pub fn answer_all(models: &Models, calls: Vec<Call>) -> Vec<Result<Vec<u8>, ApiError>> {
    let mut requests = Vec::new();
    let mut parsed = Vec::new();
    for call in calls {
        parsed.push(call().map(|request| requests.push(request)));
    }
    let mut responses = ohun_calls::answer_all(models, &requests).into_iter();
    let body = |parsed: Result<(), ApiError>| {
        parsed?;
        Ok(match responses.next().expect("each request has a response")? {
            Response::File(bytes) => bytes,
            response => serde_json::to_vec(&response).expect("results hold only text and numbers"),
        })
    };
    parsed.into_iter().map(body).collect()
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    let body = body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body);
    let broken = |error| ApiError::bad_request(format!("the body is not valid JSON: {error}"));
    let mut json = serde_json::Deserializer::from_slice(body);
    let request = match serde_path_to_error::deserialize(&mut json) {
        Ok(request) => request,
        Err(error) if error.inner().is_data() => return Err(ApiError::bad_request(error)),
        Err(error) => return Err(broken(error.into_inner())),
    };
    json.end().map_err(broken)?;
    Ok(request)
}
