//! The threads that serve connections.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use anyhow::Context;
use tokio::{
    sync::{Notify, mpsc, oneshot},
    task::{LocalSet, spawn_local},
    time::{MissedTickBehavior, interval, timeout},
};

use super::{
    client,
    gateway::Site,
    listeners::Accepted,
    metrics::{Metrics, Tally},
};
use crate::config::Config;

/// How long the main thread waits for a worker to answer.
const PATIENCE: Duration = Duration::from_secs(2);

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
    pub fn start(config: &Arc<Config>, metrics: &Arc<Metrics>) -> anyhow::Result<Self> {
        let mut inboxes = Vec::new();
        for index in 0..config.process.workers {
            let (sender, inbox) = mpsc::unbounded_channel();
            let (runtime, config, metrics) = (super::runtime()?, Arc::clone(config), Arc::clone(metrics));
            let work = move || {
                let tasks = LocalSet::new();
                let stopped = tasks.block_on(&runtime, Worker::new(config, metrics).run(inbox));
                // Connections that are cut off are closed properly before the main thread hears of it.
                drop((runtime.enter(), tasks));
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
        let _ = timeout(PATIENCE, all).await;
    }
}

/// What the connections of one thread share.
pub struct Worker {
    site: RefCell<Rc<Site>>,
    pub tally: Rc<Tally>,
    pub is_draining: Cell<bool>,
    /// Wakes every connection when the drain begins.
    pub drain: Notify,
}

impl Worker {
    fn new(config: Arc<Config>, metrics: Arc<Metrics>) -> Rc<Self> {
        let tally = Rc::new(Tally::new(metrics));
        let site = RefCell::new(Rc::new(Site::new(config, &tally)));
        Rc::new(Self { site, tally, is_draining: Cell::new(false), drain: Notify::new() })
    }

    /// The routes and settings in force.
    pub fn site(&self) -> Rc<Site> {
        Rc::clone(&self.site.borrow())
    }

    async fn run(self: Rc<Self>, mut inbox: mpsc::UnboundedReceiver<Message>) -> Option<oneshot::Sender<()>> {
        let mut tick = interval(Duration::from_secs(1));
        tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                _ = tick.tick() => self.site().sweep(),
                message = inbox.recv() => match message? {
                    Message::Serve(accepted) => drop(spawn_local(client::serve(Rc::clone(&self), accepted))),
                    Message::Configure(config) => drop(self.site.replace(Rc::new(Site::new(config, &self.tally)))),
                    Message::Flush(_done) => self.tally.flush(),
                    Message::Drain => {
                        self.is_draining.set(true);
                        self.drain.notify_waiters();
                    }
                    Message::Stop(done) => return Some(done),
                },
            }
        }
    }
}
