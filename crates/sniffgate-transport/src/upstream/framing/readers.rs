//! Reads a whole response with our framing, and with hyper's client. The tests and a fuzz target compare them.

use http::{HeaderMap, Method, Request};
use http_body_util::{BodyExt, Empty};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

use super::{BodyDecoder, HeadReader, Invalid, Parsed};

pub const MAX_HEAD: usize = 4096;

/// What a reader makes of a whole response.
#[derive(Debug, PartialEq)]
pub struct Received {
    pub status: u16,
    pub fields: HeaderMap,
    pub body: Vec<u8>,
    pub trailers: Option<HeaderMap>,
}

pub const CUT_SHORT: Invalid = Invalid::Because("cut short");

/// Our reading of these reads, after which the origin closes.
pub fn ours(method: &Method, reads: &[&[u8]]) -> Result<Received, Invalid> {
    let mut reader = HeadReader::new(method, MAX_HEAD);
    let mut reads = reads.iter().copied();
    let mut unread: &[u8] = &[];
    let head = loop {
        while unread.is_empty() {
            unread = reads.next().ok_or(CUT_SHORT)?;
        }
        match reader.read(unread, &mut HeaderMap::new())? {
            Parsed::NeedMore => unread = &[],
            Parsed::Interim { used, .. } => unread = &unread[used..],
            Parsed::Final { head, used } => {
                unread = &unread[used..];
                break head;
            }
        }
    };
    let mut decoder = BodyDecoder::new(head.framing, MAX_HEAD);
    let mut received =
        Received { status: head.status.as_u16(), fields: head.fields, body: Vec::new(), trailers: None };
    for mut read in std::iter::once(unread).chain(reads).map(<[u8]>::to_vec) {
        let decoded = decoder.decode(&mut read);
        decoded.error.map_or(Ok(()), Err)?;
        received.body.extend_from_slice(&read[..decoded.data]);
        received.trailers = received.trailers.or(decoded.trailers);
    }
    if decoder.has_ended() || decoder.ends_at_close() { Ok(received) } else { Err(CUT_SHORT) }
}

pub fn hypers(method: &Method, response: &[u8]) -> hyper::Result<Received> {
    let (client, mut server) = duplex(1 << 20);
    let origin = async move {
        server.read_u8().await.unwrap();
        server.write_all(response).await.unwrap();
        server.shutdown().await.unwrap();
        server
    };
    let exchange = async {
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(client)).await?;
        tokio::spawn(connection);
        let request = Request::builder().method(method).body(Empty::<&[u8]>::new()).unwrap();
        let (head, body) = sender.send_request(request).await?.into_parts();
        let body = body.collect().await?;
        let trailers = body.trailers().cloned();
        Ok(Received {
            status: head.status.as_u16(),
            fields: head.headers,
            body: body.to_bytes().into(),
            trailers,
        })
    };
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async { tokio::join!(origin, exchange).1 })
}
