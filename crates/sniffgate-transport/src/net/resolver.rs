//! From a host's name to a TCP connection, through the system's resolver.

use std::{
    collections::BTreeMap,
    io,
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    thread,
    time::Duration,
};

use tokio::{
    net::TcpStream,
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep},
};

use super::descriptors;

/// How long the result of a lookup is used, a failure included. The resolver does not tell the real TTL.
const CACHE_TIME: Duration = Duration::from_secs(2);
/// How long one address is tried alone before the next joins in (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);

/// Every host in use, so that all routes, workers and reloads share one lookup.
static HOSTS: Mutex<BTreeMap<String, Weak<Host>>> = Mutex::new(BTreeMap::new());

/// A name or an address, and what is known of it.
#[derive(Debug)]
pub struct Host {
    name: String,
    /// The latest lookup, which holds `None` until it ends.
    lookup: Mutex<Option<watch::Receiver<Option<Lookup>>>>,
    /// Tried first, so that a dead address delays one connection and not each.
    last_good: Mutex<Option<IpAddr>>,
}

#[derive(Debug)]
struct Lookup {
    addresses: io::Result<Vec<SocketAddr>>,
    ended_at: Instant,
}

impl Lookup {
    /// A want of descriptors says nothing of the name, and the next attempt may find one free.
    fn still_holds(&self) -> bool {
        self.ended_at.elapsed() < CACHE_TIME && !self.addresses.as_ref().is_err_and(descriptors::is_shortage)
    }
}

impl Host {
    pub fn named(name: &str) -> Arc<Self> {
        let mut hosts = lock(&HOSTS);
        hosts.retain(|_, host| host.strong_count() > 0);
        hosts.get(name).and_then(Weak::upgrade).unwrap_or_else(|| {
            let host = Arc::new(Self::new(name));
            hosts.insert(name.to_owned(), Arc::downgrade(&host));
            host
        })
    }

    fn new(name: &str) -> Self {
        Self { name: name.to_owned(), lookup: Mutex::default(), last_good: Mutex::default() }
    }

    pub async fn connect(self: &Arc<Self>, port: u16) -> io::Result<TcpStream> {
        if let Ok(address) = self.name.parse::<IpAddr>() {
            return TcpStream::connect((address, port)).await;
        }
        let mut addresses = self.resolve(|name| Ok((name, 0).to_socket_addrs()?.collect())).await?;
        addresses.iter_mut().for_each(|address| address.set_port(port));
        self.connect_to_any(addresses, TcpStream::connect).await
    }

    /// Joins the lookup that is under way or fresh, or else starts one with `look_up`.
    async fn resolve(
        self: &Arc<Self>,
        look_up: impl FnOnce(&str) -> io::Result<Vec<SocketAddr>> + Send + 'static,
    ) -> io::Result<Vec<SocketAddr>> {
        let mut lookup = {
            let mut latest = lock(&self.lookup);
            let is_usable = |lookup: &Option<Lookup>| lookup.as_ref().is_none_or(Lookup::still_holds);
            match latest.as_ref().filter(|lookup| is_usable(&lookup.borrow())) {
                Some(lookup) => lookup.clone(),
                None => latest.insert(self.start_lookup(look_up)?).clone(),
            }
        };
        let lookup = lookup.wait_for(Option::is_some).await.map_err(io::Error::other)?;
        match lookup.as_ref().map(|lookup| &lookup.addresses) {
            Some(Ok(addresses)) => Ok(addresses.clone()),
            Some(Err(error)) => Err(copy_of(error)),
            None => Ok(Vec::new()),
        }
    }

    /// A lookup cannot be cancelled. It gets a thread of its own, for which no other name and no exit waits.
    fn start_lookup(
        self: &Arc<Self>,
        look_up: impl FnOnce(&str) -> io::Result<Vec<SocketAddr>> + Send + 'static,
    ) -> io::Result<watch::Receiver<Option<Lookup>>> {
        let (sender, receiver) = watch::channel(None);
        let host = Arc::clone(self);
        thread::Builder::new().name("resolver".to_owned()).spawn(move || {
            // A resolver that can open no file or socket may say that the name does not exist.
            let addresses = look_up(&host.name).or_else(|error| descriptors::check().and(Err(error)));
            sender.send_replace(Some(Lookup { addresses, ended_at: Instant::now() }));
        })?;
        Ok(receiver)
    }

    /// The first connection that any of the addresses accepts, or the last error.
    async fn connect_to_any<T, F>(
        &self,
        mut addresses: Vec<SocketAddr>,
        connect: impl Fn(SocketAddr) -> F,
    ) -> io::Result<T>
    where
        T: Send + 'static,
        F: Future<Output = io::Result<T>> + Send + 'static,
    {
        let last_good = *lock(&self.last_good);
        addresses.sort_by_key(|address| Some(address.ip()) != last_good);
        let mut untried = addresses.into_iter();
        let mut attempts = JoinSet::new();
        let mut failure = io::Error::other("the name has no address");
        loop {
            if let Some(address) = untried.next() {
                let attempt = connect(address);
                attempts.spawn(async move { attempt.await.map(|connection| (address, connection)) });
            }
            let ended = tokio::select! {
                ended = attempts.join_next() => ended,
                () = sleep(HEAD_START), if untried.len() > 0 => continue,
            };
            match ended.transpose()? {
                Some(Ok((address, connection))) => {
                    *lock(&self.last_good) = Some(address.ip());
                    return Ok(connection);
                }
                Some(Err(error)) => failure = error,
                None => return Err(failure),
            }
        }
    }
}

fn copy_of(error: &io::Error) -> io::Error {
    match error.raw_os_error() {
        Some(code) => io::Error::from_raw_os_error(code),
        None => io::Error::new(error.kind(), error.to_string()),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    fn address(last: u8) -> SocketAddr {
        SocketAddr::from(([127, 0, 0, last], 1))
    }

    #[tokio::test]
    async fn a_name_has_one_lookup_at_a_time_and_keeps_its_result_for_a_moment() {
        let host = Host::named("slow.test");
        let (release, released) = mpsc::channel();
        let first = host.resolve(move |_| Ok(vec![released.recv().unwrap()]));
        let same_name = Host::named("slow.test");
        let second = same_name.resolve(|_| Ok(vec![address(2)]));
        let other_name = async {
            let found = Host::named("fast.test").resolve(|_| Ok(vec![address(3)])).await;
            release.send(address(1)).unwrap();
            found
        };
        let (first, second, other) = tokio::join!(biased; first, second, other_name);
        assert_eq!([first, second, other].map(|found| found.unwrap()[0]), [1, 1, 3].map(address));

        tokio::time::pause();
        let ended_at = lock(&host.lookup).as_ref().unwrap().borrow().as_ref().unwrap().ended_at;
        tokio::time::sleep_until(ended_at + CACHE_TIME).await;
        assert_eq!(host.resolve(|_| Ok(vec![address(4)])).await.unwrap(), [address(4)]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_dead_address_costs_a_moment_once() {
        let host = Host::new("many.test");
        let connect = |to: SocketAddr| async move {
            match to {
                _ if to == address(1) => std::future::pending().await,
                _ if to == address(2) => Err(io::ErrorKind::ConnectionRefused.into()),
                _ => Ok(to),
            }
        };
        for delay in [HEAD_START, Duration::ZERO] {
            let began = Instant::now();
            let connected = host.connect_to_any([1, 2, 3].map(address).into(), connect).await;
            assert_eq!((connected.unwrap(), began.elapsed()), (address(3), delay));
        }
        let refused = host.connect_to_any(vec![address(2)], connect).await;
        assert_eq!(refused.unwrap_err().kind(), io::ErrorKind::ConnectionRefused);
    }
}
