//! One run: the events that a seed chooses.

use std::{cell::Cell, rc::Rc, time::Duration};

use fastrand::Rng;
use tokio::{
    task::{JoinHandle, spawn_local},
    time::{Instant, sleep, timeout},
};

use super::{
    client::{Crowd, visit},
    store::Fault,
    world::{AGES, World},
};

/// How long things go on happening to the nodes and the proxy.
const TROUBLE: Duration = Duration::from_secs(60);
/// After that, the time in which a node must have come back, and the time in which it must then serve a client.
const RECOVERY: Duration = Duration::from_secs(45);
const PROOF: Duration = Duration::from_secs(20);
/// Between two outages. No request's chain of timeouts reaches from one to the next.
const RESPITE: Duration = Duration::from_secs(15);

/// What is wrong, and what each request did.
pub async fn run(seed: u64) -> (Vec<String>, Vec<String>) {
    let mut rng = Rng::with_seed(seed);
    let world = World::new(&mut rng);

    let are_clients_coming = Rc::new(Cell::new(true));
    let clients = spawn_local(send_clients(Rc::clone(&world), rng.fork(), Rc::clone(&are_clients_coming)));
    let outages = spawn_local(fail_nodes(Rc::clone(&world), rng.fork()));
    let drains = operate(&world, &mut rng).await;
    outages.await.unwrap();

    sleep(RECOVERY).await;
    let recovered_at = Instant::now();
    sleep(PROOF).await;
    are_clients_coming.set(false);
    world.expect(timeout(AGES, clients).await.is_ok(), "a client waits for ever");
    for node in 0..world.stores.len() {
        world.expect(world.history.has_served(node, recovered_at), "a node that is well gets no requests");
    }
    for drain in drains {
        drain.await.unwrap();
    }
    world.check_that_all_is_freed().await;

    let mut findings = world.history.findings(&world.stores);
    findings.extend(world.findings.take());
    (findings, world.history.transcript())
}

async fn send_clients(world: Rc<World>, mut rng: Rng, goes_on: Rc<Cell<bool>>) {
    let crowd = Crowd::new(&mut rng);
    let mut visits = Vec::new();
    while goes_on.get() {
        visits.push(spawn_local(visit(Rc::clone(&world), crowd, rng.fork())));
        sleep(Duration::from_millis(rng.u64(..1500))).await;
    }
    for visit in visits {
        visit.await.unwrap();
    }
}

/// One at a time.
async fn fail_nodes(world: Rc<World>, mut rng: Rng) {
    use Fault::*;
    let end = Instant::now() + TROUBLE;
    sleep(Duration::from_millis(rng.u64(..60_000))).await;
    while Instant::now() < end {
        let node = rng.usize(..world.stores.len());
        let fault = rng.choice([Refusing, Closing, Frozen, Frozen, HungDisk, NotReading]).unwrap();
        let began = Instant::now();
        world.stores[node].set_fault(Some(fault));
        sleep(Duration::from_millis(rng.u64(..40_000))).await;
        world.stores[node].set_fault(None);
        world.history.add_outage(node, fault, began);
        sleep(RESPITE).await;
    }
}

/// Reloads the proxy, replaces it, and rewrites the store's files. Gives the drains that it began.
async fn operate(world: &Rc<World>, rng: &mut Rng) -> Vec<JoinHandle<()>> {
    let end = Instant::now() + TROUBLE;
    let longest_pause = rng.choice([3000, 10_000, 60_000]).unwrap();
    let mut drains = Vec::new();
    while Instant::now() < end {
        sleep(Duration::from_millis(rng.u64(..longest_pause))).await;
        match rng.u8(..5) {
            0 => world.rewrite_files(),
            1 | 2 => world.reload(rng),
            _ => drains.push(world.replace_process(rng)),
        }
    }
    drains
}
