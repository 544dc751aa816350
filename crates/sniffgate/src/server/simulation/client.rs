//! Clients in HTTP/1 and HTTP/2: quick and slow, patient and not. None sends a request again unless it was told that it may.

use std::{future::poll_fn, pin::pin, rc::Rc, time::Duration};

use anyhow::{Context, anyhow, ensure};
use bytes::Bytes;
use fastrand::Rng;
use futures_util::future::{join, join_all};
use http::{HeaderMap, Request};
use tokio::{
    io::{AsyncWriteExt, BufReader},
    task::spawn_local,
    time::{Instant, sleep, timeout},
};

use super::{
    history::{Ask, Method, Outcome},
    network::End,
    store::{content, number, read_body, read_head},
    world::World,
};

/// The last fits in no kernel's queues.
const SIZES: [usize; 10] = [0, 1, 300, 300, 3000, 3000, 20_000, 100_000, 180_000, 400_000];
/// How long an impatient client waits for a head.
const PATIENCE: Duration = Duration::from_secs(1);
/// For a slow client, which reads 40 KiB a second.
const READING_PAUSE: Duration = Duration::from_millis(100);

/// What the clients of one run are like. Runs differ widely, or one kind of client would always cover for another.
#[derive(Clone, Copy, Debug)]
pub struct Crowd {
    sizes: &'static [usize],
    uploads: f64,
    early_answers: f64,
    http2: f64,
    slow: f64,
    impatient: f64,
    fickle: f64,
}

impl Crowd {
    pub fn new(rng: &mut Rng) -> Self {
        let sizes = rng.choice([&SIZES[..], &SIZES[..7], &SIZES[9..]]).unwrap();
        let mut share = |shares: &[f64]| shares[rng.usize(..shares.len())];
        let early_answers = share(&[0.0, 0.5]);
        Self {
            sizes,
            uploads: share(&[0.0, 0.5, 1.0]),
            early_answers,
            http2: share(&[0.0, 0.5, 1.0]),
            slow: share(&[0.0, 0.3]),
            // After an early answer, the next request on that connection rightly waits for the node to read on.
            impatient: if early_answers > 0.0 { 0.0 } else { share(&[0.0, 0.5, 1.0]) },
            fickle: share(&[0.0, 0.2]),
        }
    }
}

/// A few rounds of requests over one connection, or over another if that one is closed.
pub async fn visit(world: Rc<World>, crowd: Crowd, mut rng: Rng) {
    let (is_http2, is_slow) = (rng.f64() < crowd.http2, rng.f64() < crowd.slow);
    let client = Client { world, is_slow };
    let (mut http1, mut http2) = (None, None);
    for _ in 0..rng.usize(1..=3) {
        let mut asks: Vec<_> =
            (0..if is_http2 { rng.usize(1..=3) } else { 1 }).map(|_| client.plan(crowd, &mut rng)).collect();
        while !asks.is_empty() {
            if is_http2 {
                asks = client.ask_in_http2(&mut http2, asks).await;
            } else {
                client.ask_in_http1(&mut http1, asks.remove(0)).await;
            }
        }
        // Long enough to be parked, to outlast a drain's grace, or to time out.
        sleep(Duration::from_millis(rng.choice([1, 1, 60, 500, 700, 3000, 11_000]).unwrap())).await;
    }
}

struct Client {
    world: Rc<World>,
    is_slow: bool,
}

/// A connection, and the number of the process that has it.
type Kept<T> = Option<(T, usize)>;

impl Client {
    fn plan(&self, crowd: Crowd, rng: &mut Rng) -> Ask {
        let method = match rng.f64() < crowd.uploads {
            true if rng.f64() < crowd.early_answers => Method::EarlyPut { delay_ms: rng.u64(..4000) },
            true => Method::Put,
            false => Method::Get,
        };
        Ask {
            id: self.world.history.next_id(),
            method,
            size: *rng.choice(crowd.sizes).unwrap(),
            states_length: rng.bool(),
            is_impatient: !self.is_slow && rng.f64() < crowd.impatient,
            is_behind_upload: false,
            leaves_after: (rng.f64() < crowd.fickle).then(|| Duration::from_millis(rng.u64(..2000))),
        }
    }

    fn connect(&self) -> (End, usize) {
        let (mut end, process) = self.world.connect();
        end.reads_after_reset = false;
        if self.is_slow {
            end.read_slowly(READING_PAUSE);
        }
        (end, process)
    }

    async fn ask_in_http1(&self, kept: &mut Kept<(End, Method)>, mut ask: Ask) {
        let (end, process) = match kept.take().filter(|((end, _), _)| !end.has_peer_closed()) {
            Some(((end, last), process)) => {
                ask.is_behind_upload = matches!(last, Method::EarlyPut { .. });
                (end, process)
            }
            None => self.connect(),
        };
        let exchange = async {
            let (reader, mut writer) = tokio::io::split(end);
            let mut reader = BufReader::new(reader);
            let body = ask.body();
            let head = format!(
                "{} {} HTTP/1.1\r\nhost: a\r\ncontent-length: {}\r\n\r\n",
                ask.verb(),
                ask.path(),
                body.len()
            );
            let sending = async { Ok(writer.write_all(&[head.as_bytes(), &body].concat()).await?) };
            let receiving = async {
                let (line, fields) = within_patience(&ask, read_head(&mut reader)).await??;
                ensure!(line[1] == "200", "status {}", line[1]);
                Ok((read_body(&mut reader, &fields).await?, fields))
            };
            let (body, fields) = both(sending, receiving).await?;
            if !fields.contains_key("connection") {
                *kept = Some(((reader.into_inner().unsplit(writer), ask.method), process));
            }
            Ok((body, fields))
        };
        self.record(ask, process, exchange).await;
    }

    /// Gives back the requests that the proxy said it had not looked at.
    async fn ask_in_http2(
        &self,
        kept: &mut Kept<h2::client::SendRequest<Bytes>>,
        asks: Vec<Ask>,
    ) -> Vec<Ask> {
        let usable = match kept.take() {
            Some((sender, process)) => sender.ready().await.ok().map(|sender| (sender, process)),
            None => None,
        };
        let (sender, process) = match usable {
            Some(usable) => usable,
            None => {
                let (end, process) = self.connect();
                let (sender, connection) = h2::client::Builder::new()
                    .initial_connection_window_size(1 << 20)
                    // Small, so that it often grants window. Or large, so that a response waits in the kernel.
                    .initial_window_size(if asks[0].id.is_multiple_of(2) { 64 << 10 } else { 200 << 10 })
                    .handshake(end)
                    .await
                    .unwrap();
                spawn_local(connection);
                (sender, process)
            }
        };
        let exchanges = asks.into_iter().map(|ask| {
            let exchange = exchange_in_http2(sender.clone(), ask);
            async move { self.record(ask, process, exchange).await }
        });
        let refused = join_all(exchanges).await.into_iter().flatten().collect();
        *kept = Some((sender, process));
        refused
    }

    /// Runs an exchange, and writes down how it went. Gives the request back if it may be sent again.
    async fn record(
        &self,
        ask: Ask,
        process: usize,
        exchange: impl Future<Output = anyhow::Result<(Vec<u8>, HeaderMap)>>,
    ) -> Option<Ask> {
        let began = Instant::now();
        let outcome = match timeout(ask.leaves_after.unwrap_or(Duration::MAX), exchange).await {
            Ok(Ok((body, fields))) => {
                let version = number(&fields, "etag");
                let expected =
                    version.map_or(Bytes::from("ok"), |version| content(ask.id, version, ask.size));
                Outcome::Complete { is_right: body == expected, node: number(&fields, "node").unwrap() }
            }
            Ok(Err(error)) if error.is::<Unseen>() => return Some(ask),
            Ok(Err(error)) => Outcome::Failed(format!("{error:#}")),
            Err(_) => Outcome::Left,
        };
        self.world.history.add_request(ask, process, began, outcome);
        None
    }
}

/// The request came after the last stream of a GOAWAY.
#[derive(Debug)]
struct Unseen;

impl std::fmt::Display for Unseen {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the proxy has not looked at the request")
    }
}

async fn exchange_in_http2(
    mut sender: h2::client::SendRequest<Bytes>,
    ask: Ask,
) -> anyhow::Result<(Vec<u8>, HeaderMap)> {
    let unless_unseen = |error: h2::Error| if error.is_go_away() { anyhow!(Unseen) } else { error.into() };
    let mut body = ask.body();
    let mut request = Request::builder().method(ask.verb()).uri(format!("http://a{}", ask.path()));
    if ask.states_length {
        request = request.header("content-length", body.len());
    }
    let (response, mut stream) =
        sender.send_request(request.body(())?, body.is_empty()).map_err(unless_unseen)?;
    let sending = async {
        while !body.is_empty() {
            stream.reserve_capacity(body.len());
            let capacity =
                poll_fn(|cx| stream.poll_capacity(cx)).await.context("the upload was stopped")??;
            stream.send_data(body.split_to(capacity.min(body.len())), body.is_empty())?;
        }
        Ok(())
    };
    let receiving = async {
        let (head, mut stream) = within_patience(&ask, response).await?.map_err(unless_unseen)?.into_parts();
        ensure!(head.status == 200, "status {}", head.status);
        let mut body = Vec::new();
        while let Some(data) = stream.data().await.transpose()? {
            stream.flow_control().release_capacity(data.len())?;
            body.extend_from_slice(&data);
        }
        Ok((body, head.headers))
    };
    both(sending, receiving).await
}

/// A failure to receive ends the exchange at once, and says more than a failure to send.
async fn both<T>(
    sending: impl Future<Output = anyhow::Result<()>>,
    receiving: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    let (mut sending, mut receiving) = (pin!(sending), pin!(receiving));
    let (sent, received) = tokio::select! {
        biased;
        received = &mut receiving => join(sending, std::future::ready(Ok(received?))).await,
        sent = &mut sending => (sent, receiving.await),
    };
    received.and_then(|received| sent.map(|()| received))
}

async fn within_patience<T>(ask: &Ask, head: impl Future<Output = T>) -> anyhow::Result<T> {
    timeout(if ask.is_impatient { PATIENCE } else { Duration::MAX }, head).await.context("gave up waiting")
}
