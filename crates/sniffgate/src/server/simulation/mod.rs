//! The proxy's whole stack on a network in memory, with time paused, under schedules that a seed chooses.
//!
//! [`schedule`] has the events: clients, outages of nodes, rewritten files, reloads and drains. [`history`] has the
//! promises. `SIMULATION_SEED=N` runs one seed, and prints the proxy's log and the requests. `SIMULATION_SECONDS=N`
//! tries seeds for that long, from that one on.

mod client;
mod history;
mod network;
mod schedule;
mod store;
mod world;

use std::{
    cell::Cell,
    env, panic,
    sync::Once,
    time::{Duration, Instant},
};

use tokio::task::LocalSet;

/// How many seeds an ordinary run of the tests tries.
const SEEDS: u64 = 8;

thread_local! {
    static HAS_PANICKED: Cell<bool> = const { Cell::new(false) };
}

/// A run's findings, and its transcript.
fn simulate(seed: u64) -> (Vec<String>, Vec<String>) {
    // Tokio keeps a task's panic to itself.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            HAS_PANICKED.set(true);
            report(panic);
        }));
    });
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let (mut findings, transcript) = LocalSet::new().block_on(&runtime, schedule::run(seed));
    findings.extend(HAS_PANICKED.take().then(|| "a task panicked".to_owned()));
    (findings, transcript)
}

fn variable(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().expect(name))
}

#[test]
fn nothing_is_lost_in_a_drain_a_failover_or_a_reload() {
    let first = variable("SIMULATION_SEED");
    let end = variable("SIMULATION_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let only = first.filter(|_| end.is_none());
    let seeds = only.map_or(first.unwrap_or(0)..end.map_or(SEEDS, |_| u64::MAX), |seed| seed..seed + 1);
    let _log = only.map(|_| {
        tracing::subscriber::set_default(tracing_subscriber::fmt().without_time().with_ansi(false).finish())
    });
    let (mut runs, mut requests, mut failures) = (0, 0, Vec::new());
    for seed in seeds.take_while(|_| end.is_none_or(|end| Instant::now() < end)) {
        let (findings, transcript) = simulate(seed);
        if only.is_some() {
            println!("{}", transcript.join("\n"));
        }
        failures
            .extend(findings.first().map(|first| format!("seed {seed}, 1 of {}: {first}", findings.len())));
        (runs, requests) = (runs + 1, requests + transcript.len());
    }
    println!("{runs} seeds, {requests} requests");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_seed_repeats_its_run() {
    assert_eq!(simulate(0), simulate(0));
}
