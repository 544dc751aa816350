//! The threads that serve connections.

use std::{
    cell::RefCell,
    net::SocketAddr,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use anyhow::Context;
use http::Request;
use rustls::ServerConfig;
use sniffgate_transport::{
    downstream::{self, Downstream, RequestBody},
    net::{self, Pipe},
};
use tokio::{
    sync::{mpsc, oneshot},
    task::{LocalSet, spawn_local},
    time::timeout,
};

use super::open_connections::{Admission, OpenConnections};
use crate::{
    config::Config,
    proxy::{Client, HealthBoard, Pools, RouteTable},
    rejection::Rejection,
    telemetry::{LocalMetrics, Metrics},
};

/// How long the main thread waits for a worker to answer.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);

/// A connection on its way to a worker.
pub struct Accepted {
    pub socket: std::net::TcpStream,
    pub peer: SocketAddr,
    pub tls: Option<Arc<ServerConfig>>,
    pub admission: Admission,
}

/// What the main thread's tasks share.
#[derive(Clone)]
pub struct Shared {
    pub workers: Arc<Workers>,
    pub open: OpenConnections,
    pub health: HealthBoard,
    pub metrics: Arc<Metrics>,
}

/// The main thread's handle on the workers.
pub struct Workers {
    inboxes: Vec<mpsc::UnboundedSender<Message>>,
    turn: AtomicUsize,
}

/// The connection limit bounds how many of these can wait.
enum Message {
    Serve(Accepted),
    Configure(Arc<Config>),
    Flush(oneshot::Sender<()>),
    Drain,
    Stop(oneshot::Sender<()>),
}

impl Workers {
    pub fn start(config: &Arc<Config>, health: &HealthBoard, metrics: &Arc<Metrics>) -> anyhow::Result<Self> {
        let mut inboxes = Vec::new();
        for index in 0..config.process.workers {
            let (sender, inbox) = mpsc::unbounded_channel();
            let runtime = super::runtime()?;
            let config = Arc::clone(config);
            let health = health.clone();
            let metrics = Arc::clone(metrics);
            let work = move || {
                let tasks = LocalSet::new();
                let stopped = tasks.block_on(&runtime, run(config, &health, &metrics, inbox));
                // Connections that are cut off are closed properly before the main thread hears of it.
                let _context = runtime.enter();
                drop(tasks);
                drop(stopped);
            };
            thread::Builder::new()
                .name(format!("worker-{index}"))
                .spawn(work)
                .context("cannot start a worker")?;
            inboxes.push(sender);
        }
        Ok(Self { inboxes, turn: AtomicUsize::new(0) })
    }

    pub fn hand_over(&self, accepted: Accepted) {
        let _ =
            self.inboxes[self.turn.fetch_add(1, Relaxed) % self.inboxes.len()].send(Message::Serve(accepted));
    }

    /// Requests in flight finish under the old settings.
    pub fn configure(&self, config: &Arc<Config>) {
        self.tell(|| Message::Configure(Arc::clone(config)));
    }

    /// Has each worker add its counts to the shared metrics.
    pub async fn flush(&self) {
        self.ask(Message::Flush).await;
    }

    pub fn drain(&self) {
        self.tell(|| Message::Drain);
    }

    pub async fn stop(&self) {
        self.ask(Message::Stop).await;
    }

    fn tell(&self, mut message: impl FnMut() -> Message) {
        for inbox in &self.inboxes {
            let _ = inbox.send(message());
        }
    }

    /// Waits until each worker has dropped the sender that it was given.
    async fn ask(&self, message: fn(oneshot::Sender<()>) -> Message) {
        let mut answers = Vec::new();
        self.tell(|| {
            let (sender, answer) = oneshot::channel();
            answers.push(answer);
            message(sender)
        });
        let all = async {
            for answer in answers {
                let _ = answer.await;
            }
        };
        let _ = timeout(ANSWER_TIMEOUT, all).await;
    }
}

/// A worker's whole life. It gives back the sender that waits for its end.
async fn run(
    config: Arc<Config>,
    health: &HealthBoard,
    metrics: &Arc<Metrics>,
    mut inbox: mpsc::UnboundedReceiver<Message>,
) -> Option<oneshot::Sender<()>> {
    let shared = Arc::clone(metrics);
    let downstream = Downstream::new(config.limits.into(), config.timeouts.into(), move |fault| {
        shared.count_rejection(fault.into());
        Rejection::from(fault).response()
    });
    let metrics = Rc::new(LocalMetrics::new(metrics));
    // The spare pipe is opened now, so that an idle worker always has the same descriptors.
    drop(Pipe::take());
    let mut pools = Pools::default();
    let mut route_table = |config: Arc<Config>| {
        let nodes = pools.nodes(&config, health, &metrics.shared);
        RouteTable::new(config, &nodes, Rc::clone(&metrics))
    };
    let routes = Rc::new(RefCell::new(route_table(config)));
    loop {
        match inbox.recv().await? {
            Message::Serve(accepted) => {
                drop(spawn_local(serve(Rc::clone(&downstream), Rc::clone(&routes), accepted)))
            }
            Message::Configure(config) => {
                downstream.configure(config.limits.into(), config.timeouts.into());
                routes.replace(route_table(config));
            }
            Message::Flush(_done) => metrics.flush(),
            Message::Drain => downstream.drain(),
            Message::Stop(done) => return Some(done),
        }
    }
}

async fn serve(downstream: Rc<Downstream>, routes: Rc<RefCell<RouteTable>>, accepted: Accepted) {
    let Accepted { socket, peer, tls, admission: _admission } = accepted;
    let client = Client::new(peer.ip(), tls.is_some());
    // Each request takes the routes that are in force when it comes.
    let service = move |request: Request<RequestBody>| routes.borrow().answer(&client, request);
    downstream::serve(&downstream, Box::pin(net::adopt(socket, tls)), service).await;
}
