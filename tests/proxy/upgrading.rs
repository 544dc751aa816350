//! One process replaces another on the same addresses.

use std::{
    net::TcpListener,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use rustix::process::Signal;

use super::load::under_load;
use crate::support::*;

fn config(origin: &Origin, timeouts: &str) -> String {
    format!("[[route]]\nupstream = '{}'\n[timeouts]\n{timeouts}", origin.address)
}

fn successor_of(old: &Proxy, config: &str, flags: &[&str]) -> Proxy {
    let mut command = sniffgate();
    command.env("SNIFFGATE_LISTEN", old.address.to_string()).env("SNIFFGATE_ADMIN", old.admin.to_string());
    Proxy::with_flags(config, &mut command, flags)
}

#[test]
fn upgrades_under_load_fail_no_request() {
    let origin = Origin::serving(|request, wire| wire.reply(200, &[], request.text()));
    let config = config(&origin, "drain_delay = '1h'");
    let mut proxy = Proxy::with_config(&config, &mut sniffgate());
    let (address, admin) = (proxy.address, proxy.admin);
    let answered = &AtomicUsize::new(0);
    let monitor = || assert_eq!(Wire::connect(admin).get("/readyz").status(), 200);
    // A POST is never sent twice, so no retry can hide a failure.
    let clients = ["keep-alive", "keep-alive", "close", "close"].map(|connection| {
        let (mut client, mut number) = (Wire::connect(address), 0);
        move || {
            number += 1;
            let fields = ["Content-Length: 7", &format!("Connection: {connection}")];
            client.begin("POST /", &fields).send(format!("{number:07}"));
            let response = client.response();
            assert_eq!((response.status(), response.text()), (200, format!("{number:07}")));
            answered.fetch_add(1, Relaxed);
            if response.get("connection") == "close" {
                client = Wire::connect(address);
            }
        }
    });
    let await_load = || {
        let before = answered.load(Relaxed);
        eventually("requests", || (answered.load(Relaxed) > before + 100).then_some(()));
    };
    let upgrade_three_times = || {
        for _ in 0..3 {
            await_load();
            let successor = successor_of(&proxy, &config, &["--take-over"]);
            assert_eq!(std::mem::replace(&mut proxy, successor).program.wait().code(), Some(0));
        }
        await_load();
    };
    under_load([monitor], || under_load(clients, upgrade_three_times));
}

#[test]
fn a_replaced_process_finishes_its_downloads_until_it_is_told_to_stop() {
    let origin = Origin::manual();
    let mut old = Proxy::with_config(&config(&origin, "drain = '1ms'"), &mut sniffgate());
    let [(mut finished, mut server), (mut endless, _server)] = [(); 2].map(|()| {
        let mut client = old.connect();
        client.begin("GET /", &[]);
        (client, origin.accept().0)
    });
    let (mut idle, mut monitor) = (old.connect(), Wire::connect(old.admin));
    monitor.get("/readyz");
    old.expect_metric("open_connections 3");

    let new = successor_of(&old, &config(&Origin::sending("new"), ""), &["--take-over"]);
    // This takes far longer than `drain`.
    assert!(idle.is_closed());
    assert_eq!(new.get("/").text(), "new");
    let readiness = monitor.get("/readyz");
    assert_eq!((readiness.status(), &*readiness.get("connection")), (200, "close"));
    server.reply(200, &[], "whole");
    assert_eq!(finished.response().text(), "whole");

    old.program.signal(Signal::TERM);
    assert_eq!(old.program.wait().code(), Some(0));
    assert!(endless.is_closed());
}

#[test]
fn a_draining_process_gives_way_to_any_successor() {
    for delay in ["0s", "1h"] {
        let origin = Origin::manual();
        let timeouts = format!("drain = '1h'\ndrain_delay = '{delay}'");
        // Nothing else here uses this address, so its port stays free once it is closed.
        let mut old = Proxy::with_config(
            &config(&origin, &timeouts),
            sniffgate().env("SNIFFGATE_LISTEN", "127.0.8.2:0"),
        );
        let mut client = old.connect();
        client.begin("GET /", &[]);
        let (mut server, _) = origin.accept();
        old.program.signal(Signal::TERM);
        old.event("draining", 1);

        let new = successor_of(&old, &config(&Origin::sending("new"), ""), &[]);
        server.reply(200, &[], "whole");
        assert_eq!(client.response().text(), "whole");
        assert_eq!(old.program.wait().code(), Some(0));
        assert_eq!(new.get("/").text(), "new");
        assert_eq!(Wire::connect(new.admin).get("/readyz").status(), 200);
    }
}

#[test]
fn one_port_can_have_a_listener_for_ipv4_and_another_for_ipv6() {
    let origin = Origin::sending("ok");
    for by_reload in [false, true] {
        // It keeps a port free for its successor.
        let old = Proxy::before(&origin, "");
        let ipv4 = format!("[[listener]]\naddress = '{}'\n{}", old.address, config(&origin, ""));
        let ipv6 = format!("[::]:{}", old.address.port());
        let both = format!("{ipv4}\n[[listener]]\naddress = '{ipv6}'");
        let new =
            Proxy::with_flags(if by_reload { &ipv4 } else { &both }, &mut sniffgate(), &["--take-over"]);
        if by_reload {
            new.reload(&both);
        }
        assert_eq!(new.event("listening", 2)["address"], ipv6);
        assert_eq!(new.get("/").text(), "ok");

        // The open IPv6 socket cannot take the IPv4 clients, so nothing would.
        new.reload(&format!("[[listener]]\naddress = '{ipv6}'\n{}", config(&origin, "")));
        let cause = new.event("not reloaded; the old settings stay", 1)["cause"].to_string();
        assert!(cause.contains("only after a restart"), "{cause}");
        let successor = refusal(sniffgate().args(["serve", "--take-over", "--config"]).arg(&new.config));
        assert!(successor.contains("only after a restart"), "{successor}");
        assert_eq!(new.get("/").text(), "ok");
    }
}

#[test]
fn a_successor_that_cannot_start_changes_nothing() {
    let mut old = Proxy::before(&Origin::sending("old"), "");
    let foreign = TcpListener::bind("127.0.0.1:0").unwrap();
    let refusal_with = |listen: String, flags: &[&str]| {
        let admin = old.admin.to_string();
        refusal(
            sniffgate()
                .args(["serve", "--upstream", "127.0.0.1:1", "--admin", &admin, "--listen", &listen])
                .args(flags),
        )
    };
    assert!(refusal_with(old.address.to_string(), &[]).contains("which --take-over would replace"));
    // This one has had the admin port by the time that it fails.
    let message = refusal_with(foreign.local_addr().unwrap().to_string(), &["--take-over"]);
    assert!(message.contains("Address already in use"), "{message}");

    assert_eq!(old.get("/").text(), "old");
    assert_eq!(Wire::connect(old.admin).get("/readyz").status(), 200);
    assert!(!old.program.has_ended());
}

#[test]
fn of_several_successors_that_start_at_once_one_stays() {
    let config = config(&Origin::sending("ok"), "");
    let old = Proxy::with_config(&config, &mut sniffgate());
    let mut all = Vec::from([(); 4].map(|()| {
        let (listen, admin) = (old.address.to_string(), old.admin.to_string());
        let flags = ["serve", "--take-over", "--listen", &listen, "--admin", &admin, "--config"];
        Program::spawn(sniffgate().args(flags).arg(&old.config))
    }));
    eventually("all but one to end", || {
        all.retain_mut(|program| !program.has_ended() || program.wait().code() != Some(0));
        (all.len() == 1).then_some(())
    });
    old.event("stopped", 1);
    assert_eq!(old.get("/").text(), "ok");
    assert_eq!(Wire::connect(old.admin).get("/readyz").status(), 200);
}
