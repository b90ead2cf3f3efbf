//! A mock HTTP server on loopback, whose responses come from a closure.

use std::error::Error;
use std::sync::{Arc, Mutex};
use std::{io, thread};

use futures_util::{StreamExt, stream};
use http_body_util::{BodyExt, StreamBody};
use hyper::HeaderMap;
use hyper::body::{Body, Bytes, Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tokio::task::{spawn_blocking, yield_now};

#[derive(Clone)]
pub struct Request {
    /// With any query.
    pub path: String,
    headers: HeaderMap,
    pub body: String,
    /// How many came before it.
    pub nth: usize,
}

pub enum Response {
    Send {
        status: u16,
        headers: Vec<(&'static str, String)>,
        body: Vec<u8>,
        /// Whether the connection closes half way through the body.
        is_truncated: bool,
    },
    /// The connection closes with nothing sent.
    HangUp,
}

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

#[derive(Clone)]
pub struct Server {
    pub address: String,
    requests: Arc<Mutex<Vec<Request>>>,
    handler: Handler,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }
}

pub fn response(status: u16, body: impl Into<Vec<u8>>) -> Response {
    Response::Send { status, headers: Vec::new(), body: body.into(), is_truncated: false }
}

impl Response {
    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        if let Self::Send { headers, .. } = &mut self {
            headers.push((name, value.to_string()));
        }
        self
    }

    pub fn truncated(mut self) -> Self {
        if let Self::Send { is_truncated, .. } = &mut self {
            *is_truncated = true;
        }
        self
    }
}

impl Server {
    /// Each call of `handler` has a thread of its own, and so may block.
    pub fn start(handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let server = Self {
            address: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
            handler: Arc::new(handler),
        };
        let serving = server.clone().serve(listener);
        thread::spawn(move || runtime.block_on(serving));
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    async fn serve(self, listener: TcpListener) {
        while let Ok((socket, _)) = listener.accept().await {
            let server = self.clone();
            let service = service_fn(move |request| server.clone().respond(request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
        }
    }

    async fn respond(
        self,
        request: hyper::Request<Incoming>,
    ) -> Result<
        hyper::Response<impl Body<Data = Bytes, Error = io::Error>>,
        Box<dyn Error + Send + Sync>,
    > {
        let (head, body) = request.into_parts();
        let body = String::from_utf8(body.collect().await?.to_bytes().into())?;
        let request = {
            let mut requests = self.requests.lock().unwrap();
            let nth = requests.len();
            let request = Request { path: head.uri.to_string(), headers: head.headers, body, nth };
            requests.push_mut(request).clone()
        };
        let response = spawn_blocking(move || (self.handler)(&request)).await?;
        let Response::Send { status, headers, mut body, is_truncated } = response else {
            return Err("hanging up".into());
        };
        let mut head = hyper::Response::builder().status(status);
        head = head.header("content-length", body.len());
        for (name, value) in headers {
            head = head.header(name, value);
        }
        if is_truncated {
            body.truncate(body.len() / 2);
        }
        // Yielding lets hyper send the bytes before it finds that some are missing, and closes.
        let pause = stream::once(yield_now()).filter_map(async |()| None);
        let frames = stream::iter([Ok(Frame::data(Bytes::from(body)))]).chain(pause);
        Ok(head.body(StreamBody::new(frames))?)
    }
}
