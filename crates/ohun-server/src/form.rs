//! Reads the form that a document is uploaded in.

use axum::extract::Multipart;
use axum::extract::multipart::MultipartError;
use ohun_calls::{DocumentFile, DocumentRequest};
use serde_json::{Map, Value};

use crate::error::ApiError;

/// Forms are read on the thread that speaks HTTP, which must not be held up.
const MOST_FIELDS: usize = 256;

/// The file, which may hold `max_text` bytes of text, and the other fields.
pub async fn read(
    mut form: Multipart,
    max_text: usize,
) -> Result<(DocumentFile, DocumentRequest), ApiError> {
    let broken = |error: MultipartError| ApiError::bad_request(error.body_text());
    let mut fields = default_fields();
    let mut file = None;
    let mut count = 0;
    while let Some(field) = form.next_field().await.map_err(broken)? {
        count += 1;
        if count > MOST_FIELDS {
            return Err(ApiError::bad_request(format!("a form has at most {MOST_FIELDS} fields")));
        }
        let name = field.name().unwrap_or_default().to_owned();
        let file_name = field.file_name().unwrap_or("the file").to_owned();
        let bytes = field.bytes().await.map_err(broken)?.into();
        if name != "file" {
            let set = set(&mut fields, &name, bytes);
            set.map_err(|fault| ApiError::bad_request(format!("{name}: {fault}")))?;
        } else if file.is_some() {
            return Err(ApiError::bad_request("a request takes one file"));
        } else {
            file = Some(DocumentFile { name: file_name, bytes, max_text });
        }
    }
    let file = file.ok_or_else(|| ApiError::bad_request("missing field `file`"))?;
    let request = serde_json::from_value(Value::Object(fields)).map_err(ApiError::bad_request)?;
    Ok((file, request))
}

/// A form's values are all text, so each takes the type of its field's default.
fn default_fields() -> Map<String, Value> {
    let defaults = serde_json::json!(DocumentRequest::default());
    defaults.as_object().cloned().unwrap_or_default()
}

fn set(fields: &mut Map<String, Value>, name: &str, bytes: Vec<u8>) -> Result<(), String> {
    let text = String::from_utf8(bytes).map_err(|error| error.to_string())?;
    match fields.get_mut(name) {
        Some(Value::Array(items)) => items.push(text.into()),
        Some(Value::Bool(flag)) => *flag = text.parse().or(Err("expected true or false"))?,
        Some(number @ Value::Number(_)) => {
            *number = text.parse::<f64>().or(Err("expected a number"))?.into();
        }
        Some(other) => *other = text.into(),
        None => {
            let known = Vec::from_iter(fields.keys().map(String::as_str)).join(", ");
            return Err(format!("unknown field; the known ones are file, {known}"));
        }
    }
    Ok(())
}
