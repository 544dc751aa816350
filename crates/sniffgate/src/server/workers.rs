//! The threads that serve connections.

use std::{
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
use rustls::ServerConfig;
use sniffgate_transport::net::{self, descriptors};
use tokio::{
    sync::{Mutex, mpsc, oneshot},
    task::{LocalSet, spawn_local},
    time::timeout,
};

use super::{
    open_connections::{Admission, OpenConnections},
    worker::Worker,
};
use crate::{
    config::Config,
    proxy::{Client, HealthBoard},
    telemetry::Metrics,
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
    /// Held for a scrape, and while a reload changes the series. So one text is rendered at a time, and no
    /// worker's counts bring back a series that has just been removed.
    pub reporting: Arc<Mutex<()>>,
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
    Drain(Duration, oneshot::Sender<()>),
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
                let stopped = tasks.block_on(&runtime, run(config, health, metrics, inbox));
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

    pub fn configure(&self, config: &Arc<Config>) {
        self.tell(|| Message::Configure(Arc::clone(config)));
    }

    /// Has each worker add its counts to the shared metrics.
    pub async fn flush(&self) {
        let _ = timeout(ANSWER_TIMEOUT, self.ask(Message::Flush)).await;
    }

    /// Returns once nothing is in flight.
    pub async fn drain(&self, grace: Duration) {
        self.ask(|done| Message::Drain(grace, done)).await;
    }

    pub async fn stop(&self) {
        let _ = timeout(ANSWER_TIMEOUT, self.ask(Message::Stop)).await;
    }

    fn tell(&self, mut message: impl FnMut() -> Message) {
        for inbox in &self.inboxes {
            let _ = inbox.send(message());
        }
    }

    /// Waits until each worker has dropped the sender that it was given.
    async fn ask(&self, message: impl Fn(oneshot::Sender<()>) -> Message) {
        let mut answers = Vec::new();
        self.tell(|| {
            let (sender, answer) = oneshot::channel();
            answers.push(answer);
            message(sender)
        });
        for answer in answers {
            let _ = answer.await;
        }
    }
}

/// A worker's whole life. It gives back the sender that waits for its end.
async fn run(
    config: Arc<Config>,
    health: HealthBoard,
    metrics: Arc<Metrics>,
    mut inbox: mpsc::UnboundedReceiver<Message>,
) -> Option<oneshot::Sender<()>> {
    descriptors::reserve();
    let mut worker = Worker::new(config, health, metrics, |to| to.endpoint.connector(to.tls.clone()));
    loop {
        match inbox.recv().await? {
            Message::Serve(Accepted { socket, peer, tls, admission }) => {
                let client = Client::new(peer.ip(), tls.is_some());
                worker.serve(net::adopt(socket, tls), client, admission);
            }
            Message::Configure(config) => worker.configure(config),
            Message::Flush(done) => answer_after(Rc::clone(&worker.metrics).flush(), done),
            Message::Drain(grace, done) => answer_after(worker.drain(grace), done),
            Message::Stop(done) => return Some(done),
        }
    }
}

/// Meanwhile the worker goes on taking messages.
fn answer_after(work: impl Future<Output = ()> + 'static, done: oneshot::Sender<()>) {
    spawn_local(async move {
        work.await;
        drop(done);
    });
}
