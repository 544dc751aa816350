//! The proxy's processes, between their clients and the nodes of a store.

use std::{
    cell::{Cell, RefCell},
    fs, io,
    net::Ipv4Addr,
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use fastrand::Rng;
use sniffgate_transport::net::{Connector, Socket};
use tokio::{
    task::{JoinHandle, spawn_local},
    time::{sleep, timeout},
};

use super::{
    history::History,
    network::{End, Machine},
    store::Store,
};
use crate::{
    config::{Config, Options, Upstream},
    proxy::{Client, HealthBoard},
    server::{
        lifecycle::{HANDOVER_GRACE, STOP_GRACE},
        worker::Worker,
    },
    telemetry::Metrics,
};

const TIMEOUTS: &str = "[timeouts]\nconnect = '2s'\norigin_head = '5s'\nbody = '5s'\nidle = '10s'";
/// No drain needs this long, and no connection stays idle for this long.
pub const AGES: Duration = Duration::from_secs(120);

pub struct World {
    pub history: History,
    pub stores: Vec<Rc<Store>>,
    version: Rc<Cell<usize>>,
    clients: Machine,
    /// The last one takes the new connections.
    processes: RefCell<Vec<Rc<Process>>>,
    configs: RefCell<Vec<Arc<Config>>>,
    pub findings: RefCell<Vec<String>>,
}

struct Process {
    /// Until it exits.
    worker: RefCell<Option<Worker>>,
    machine: Rc<Machine>,
    has_exited: Rc<Cell<bool>>,
    health: HealthBoard,
    /// Every route, node, request and body holds these.
    metrics: Arc<Metrics>,
}

impl World {
    pub fn new(rng: &mut Rng) -> Rc<Self> {
        let (version, clients, processes, configs, findings) = Default::default();
        let nodes = rng.choice([1, 2, 2, 3]).unwrap();
        let stores = (0..nodes).map(|index| Store::new(index, rng.u8(..4) == 0, &version)).collect();
        let world = Self { history: History::new(), stores, version, clients, processes, configs, findings };
        world.start_process(rng);
        Rc::new(world)
    }

    /// A new connection to the proxy, and the number of the process that takes it.
    pub fn connect(&self) -> (End, usize) {
        let process = self.process();
        let (ours, theirs) = self.clients.connect(&process.machine);
        let client = Client::new(Ipv4Addr::LOCALHOST.into(), false);
        process.worker.borrow().as_ref().unwrap().serve(async { Some(Socket::new(theirs)) }, client, ());
        (ours, self.processes.borrow().len())
    }

    fn process(&self) -> Rc<Process> {
        Rc::clone(self.processes.borrow().last().unwrap())
    }

    pub fn expect(&self, is_right: bool, otherwise: &str) {
        self.findings.borrow_mut().extend((!is_right).then(|| otherwise.to_owned()));
    }

    pub fn rewrite_files(&self) {
        self.version.set(self.version.get() + 1);
        self.history.add_rewrite();
    }

    pub fn reload(&self, rng: &mut Rng) {
        let (process, config) = (self.process(), self.load_config(rng));
        process.health.configure(&config);
        process.worker.borrow_mut().as_mut().unwrap().configure(config);
    }

    /// As in an upgrade, or in a restart behind a balancer. Gives the old process's drain.
    pub fn replace_process(self: &Rc<Self>, rng: &mut Rng) -> JoinHandle<()> {
        let (world, old) = (Rc::clone(self), self.process());
        self.start_process(rng);
        let grace = if rng.bool() { STOP_GRACE } else { HANDOVER_GRACE };
        spawn_local(async move { world.stop_process(&old, grace).await })
    }

    /// The nodes' ports are their indexes and one. No socket is ever opened.
    fn load_config(&self, rng: &mut Rng) -> Arc<Config> {
        let mut nodes: Vec<_> = (1..=self.stores.len()).map(|port| format!("127.0.0.1:{port}")).collect();
        rng.shuffle(&mut nodes);
        let keys =
            rng.choice(["", "mode = 'observe'", "name = 'other'", "upload.max_size = '1MiB'"]).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, format!("[[route]]\nupstream = {nodes:?}\n{keys}\n{TIMEOUTS}")).unwrap();
        let config =
            Arc::new(Options { config: Some(file.path().to_owned()), ..Options::default() }.load().unwrap());
        self.configs.borrow_mut().push(Arc::clone(&config));
        config
    }

    fn start_process(&self, rng: &mut Rng) {
        let (machine, has_exited, health): (Rc<Machine>, Rc<Cell<bool>>, HealthBoard) = Default::default();
        let (config, metrics) = (self.load_config(rng), Arc::new(Metrics::new().unwrap()));
        health.configure(&config);
        let network = (self.stores.clone(), Rc::clone(&machine), Rc::clone(&has_exited));
        let connector = move |upstream: &Upstream| -> Connector {
            let (stores, machine, has_exited) = network.clone();
            let store = Rc::clone(&stores[usize::from(upstream.endpoint.port()) - 1]);
            Box::new(move || {
                let end = if has_exited.get() {
                    Err(io::ErrorKind::NetworkDown.into())
                } else {
                    store.accept(&machine)
                };
                Box::pin(async { end.map(Socket::new) })
            })
        };
        let worker = RefCell::new(Some(Worker::new(config, health.clone(), Arc::clone(&metrics), connector)));
        self.processes.borrow_mut().push(Rc::new(Process { worker, machine, has_exited, health, metrics }));
    }

    async fn stop_process(&self, process: &Process, grace: Duration) {
        let drained = process.worker.borrow().as_ref().unwrap().drain(grace);
        self.expect(timeout(AGES, drained).await.is_ok(), "a drain does not end");
        process.has_exited.set(true);
        process.machine.halt();
        process.worker.take();
    }

    pub async fn check_that_all_is_freed(&self) {
        let process = self.process();
        self.expect(
            process.health.snapshot().iter().all(|(_, is_up)| *is_up),
            "a node that is well counts as down",
        );
        sleep(AGES).await;
        self.expect(process.machine.open_connections() == 0, "connections stay open with no client");
        let in_use = self.configs.borrow().iter().filter(|config| Arc::strong_count(config) > 1).count();
        self.expect(in_use == 1, "a configuration that was replaced is still held");

        self.stop_process(&process, STOP_GRACE).await;
        sleep(AGES).await;
        let is_freed = self.processes.borrow().iter().all(|process| Arc::strong_count(&process.metrics) == 1);
        self.expect(is_freed, "a task outlives its worker");
    }
}
