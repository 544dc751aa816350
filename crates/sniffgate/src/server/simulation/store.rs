//! A node of a file store, and the ways in which it can fail.
//!
//! | Request | Answer |
//! |---|---|
//! | `GET /ID/SIZE` | the file's current version, or a range of it |
//! | `PUT /ID/SIZE` | 200, once the body is stored |
//! | `PUT /ID/SIZE/MILLISECONDS` | 200 at once. The body is read that much later |

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    io,
    pin::pin,
    rc::Rc,
    sync::LazyLock,
    time::Duration,
};

use bytes::Bytes;
use http::HeaderMap;
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    sync::Notify,
    task::spawn_local,
    time::{Instant, sleep},
};

use super::network::{End, Machine};

/// A file's bytes. Those of any other file or version differ all along.
pub fn content(id: usize, version: usize, size: usize) -> Bytes {
    static NOISE: LazyLock<Bytes> = LazyLock::new(|| {
        let mut noise = vec![0; 2 << 20];
        fastrand::Rng::with_seed(0).fill(&mut noise);
        noise.into()
    });
    let start = (64 * id + version) % (1 << 20);
    NOISE.slice(start..start + size)
}

/// The words of an HTTP/1 message's first line, and its fields.
pub async fn read_head(peer: &mut (impl AsyncBufRead + Unpin)) -> io::Result<(Vec<String>, HeaderMap)> {
    let first = read_line(peer).await?.split(' ').map(str::to_owned).collect();
    let mut fields = HeaderMap::new();
    while let Some((name, value)) = read_line(peer).await?.split_once(": ") {
        fields.append(name.parse::<http::HeaderName>().unwrap(), value.parse().unwrap());
    }
    Ok((first, fields))
}

async fn read_line(peer: &mut (impl AsyncBufRead + Unpin)) -> io::Result<String> {
    let mut line = String::new();
    peer.read_line(&mut line).await?;
    Ok(line.strip_suffix("\r\n").ok_or(io::ErrorKind::UnexpectedEof)?.to_owned())
}

/// The number that a field's value starts with, after any words or quotes.
pub fn number(fields: &HeaderMap, name: &str) -> Option<usize> {
    fields
        .get(name)?
        .to_str()
        .ok()?
        .split(|c: char| !c.is_ascii_digit())
        .find_map(|digits| digits.parse().ok())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It has died, and connections are refused.
    Refusing,
    /// It has died behind a port forwarder, which accepts connections and closes them.
    Closing,
    /// Its kernel accepts connections, and nothing else moves.
    Frozen,
    /// It answers probes, and nothing that needs its disk.
    HungDisk,
    /// It serves files, and reads no upload.
    NotReading,
}

/// What became of an upload on one node.
pub struct Stored {
    pub is_whole: bool,
    pub at: Instant,
}

pub struct Store {
    index: usize,
    /// It drops the connection of an `OPTIONS`, even when it is well.
    is_picky: bool,
    /// Of every file, on every node.
    version: Rc<Cell<usize>>,
    machine: Machine,
    fault: Cell<Option<Fault>>,
    /// A `watch` channel would wake its waiters in a random order, and a seed would not repeat its run.
    fault_changed: Notify,
    pub uploads: RefCell<HashMap<usize, Stored>>,
}

impl Store {
    pub fn new(index: usize, is_picky: bool, version: &Rc<Cell<usize>>) -> Rc<Self> {
        let (machine, fault, fault_changed, uploads) = Default::default();
        Rc::new(Self { index, is_picky, version: Rc::clone(version), machine, fault, fault_changed, uploads })
    }

    pub fn set_fault(&self, fault: Option<Fault>) {
        self.fault.set(fault);
        self.fault_changed.notify_waiters();
        if matches!(fault, Some(Fault::Refusing | Fault::Closing)) {
            self.machine.halt();
        }
    }

    pub fn accept(self: &Rc<Self>, from: &Machine) -> io::Result<End> {
        let (theirs, ours) = from.connect(&self.machine);
        match self.fault.get() {
            Some(Fault::Refusing) => return Err(io::ErrorKind::ConnectionRefused.into()),
            Some(Fault::Closing) => {}
            _ => drop(spawn_local(Rc::clone(self).serve_unless_frozen(ours))),
        }
        Ok(theirs)
    }

    async fn serve_unless_frozen(self: Rc<Self>, end: End) {
        let mut serving = pin!(async {
            let mut peer = BufReader::new(end);
            while self.answer(&mut peer).await.is_ok() {}
        });
        loop {
            self.wait_out(&[Fault::Frozen]).await;
            tokio::select! {
                biased;
                () = self.fault_changed.notified() => {}
                () = &mut serving => return,
            }
        }
    }

    async fn wait_out(&self, faults: &[Fault]) {
        while self.fault.get().is_some_and(|fault| faults.contains(&fault)) {
            self.fault_changed.notified().await;
        }
    }

    async fn answer(&self, peer: &mut BufReader<End>) -> io::Result<()> {
        let (line, fields) = read_head(peer).await?;
        let path: Vec<usize> = line[1].split('/').filter_map(|segment| segment.parse().ok()).collect();
        let head = |status, length, more: &str| {
            format!("HTTP/1.1 {status} OK\r\nnode: {}\r\ncontent-length: {length}\r\n{more}\r\n", self.index)
        };
        match (&*line[0], &path[..]) {
            ("OPTIONS", _) if self.is_picky => Err(io::ErrorKind::Unsupported.into()),
            ("GET", &[id, size]) => {
                self.wait_out(&[Fault::HungDisk]).await;
                let version = self.version.get();
                let mut more = format!("content-type: application/zip\r\netag: \"{version}\"\r\n");
                let (status, start) = number(&fields, "range").map_or((200, 0), |start| (206, start));
                if status == 206 {
                    more += &format!("content-range: bytes {start}-{}/{size}\r\n", size - 1);
                }
                peer.write_all(head(status, size - start, &more).as_bytes()).await?;
                peer.write_all(&content(id, version, size)[start..]).await
            }
            ("PUT", &[id, size, ref delay @ ..]) => {
                self.wait_out(&[Fault::HungDisk, Fault::NotReading]).await;
                let answer = head(200, 2, "") + "ok";
                if let &[delay] = delay {
                    peer.write_all(answer.as_bytes()).await?;
                    sleep(Duration::from_millis(delay as u64)).await;
                }
                let body = read_body(peer, &fields).await;
                let is_whole = body.as_ref().is_ok_and(|body| *body == content(id, 0, size));
                self.uploads.borrow_mut().insert(id, Stored { is_whole, at: Instant::now() });
                assert!(is_whole || body.is_err(), "upload {id} came complete, with other bytes");
                body?;
                peer.write_all(if delay.is_empty() { answer.as_bytes() } else { b"" }).await
            }
            _ => peer.write_all(head(204, 0, "").as_bytes()).await,
        }
    }
}

pub async fn read_body(peer: &mut (impl AsyncBufRead + Unpin), fields: &HeaderMap) -> io::Result<Vec<u8>> {
    if let Some(length) = number(fields, "content-length") {
        let mut body = vec![0; length];
        return peer.read_exact(&mut body).await.map(|_| body);
    }
    let mut body = Vec::new();
    loop {
        let mut chunk = vec![0; usize::from_str_radix(&read_line(peer).await?, 16).unwrap()];
        peer.read_exact(&mut chunk).await?;
        read_line(peer).await?;
        if chunk.is_empty() {
            return Ok(body);
        }
        body.append(&mut chunk);
    }
}
