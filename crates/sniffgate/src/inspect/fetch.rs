use std::{
    io::{self, Read},
    rc::Rc,
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use rustls::ClientConfig;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    runtime::Runtime,
    time::{Instant, timeout_at},
};

use super::{
    Hop, Source, Url,
    message::{Body, Head, Input, MAX_EARLIER},
};
use crate::{
    duration,
    net::{Stream, tls},
    serve,
};

const MAX_REDIRECTS: usize = 10;

/// Fetches URLs as a browser's address bar would, with one HTTP/1.1 connection for each request.
#[derive(clap::Args)]
pub struct Client {
    /// How long one URL may take, redirects and body included
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration::parse_timeout_flag)]
    timeout: Duration,

    /// Made when the first HTTPS URL needs it.
    #[arg(skip)]
    tls: OnceLock<Result<Arc<ClientConfig>, String>>,
}

impl Client {
    /// Follows redirects up to the head of the final response.
    pub fn get(&self, mut url: Url) -> anyhow::Result<Source> {
        let timer = Rc::new(Timer::start(self.timeout)?);
        let mut hops = Vec::new();
        loop {
            let (head, input) = match self.request(&url, &timer) {
                Err(error) if !hops.is_empty() => return Err(error.context(format!("redirected to {url}"))),
                answer => answer?,
            };
            let Some(location) = head.location() else {
                let body = Body::framed(&head, input);
                let mut source = Source::after(head, hops, body);
                source.response.path = url.target;
                return Ok(source);
            };
            ensure!(hops.len() < MAX_REDIRECTS, "more than {MAX_REDIRECTS} redirects");
            url = url.join(location).with_context(|| format!("redirected to {}", Url::redact(location)))?;
            hops.push(Hop { status: head.status, location: Some(url.to_string()) });
        }
    }

    fn request(&self, url: &Url, timer: &Rc<Timer>) -> anyhow::Result<(Head, Input)> {
        let tls = url.endpoint.is_https.then(|| self.tls()).transpose()?;
        let mut stream = timer.run(url.endpoint.connect(tls)).context("cannot connect")?;
        timer.run(async {
            stream.write_all(request(url).as_bytes()).await?;
            stream.flush().await
        })?;
        let mut input = Input::new(Connection { stream, timer: Rc::clone(timer) });
        for _ in 0..=MAX_EARLIER {
            let head = Head::read(&mut input, <[u8]>::is_empty).context("no answer in HTTP")?;
            if !head.is_interim() {
                return Ok((head, input));
            }
        }
        bail!("more than {MAX_EARLIER} interim responses")
    }

    fn tls(&self) -> anyhow::Result<&Arc<ClientConfig>> {
        let config = self.tls.get_or_init(|| tls::client(None).map_err(|error| format!("{error:#}")));
        config.as_ref().map_err(|cause| anyhow!("{cause}"))
    }
}

/// It offers the codings that every browser offers.
fn request(url: &Url) -> String {
    let authorization = url.authorization.as_ref().map(|value| format!("Authorization: {value}\r\n"));
    format!(
        "GET {} HTTP/1.1\r\nHost: {}\r\nUser-Agent: sniffgate/{}\r\nAccept: text/html,*/*;q=0.8\r\n\
         Accept-Encoding: gzip, deflate, br\r\n{}Connection: close\r\n\r\n",
        url.target,
        url.endpoint.authority,
        env!("CARGO_PKG_VERSION"),
        authorization.unwrap_or_default(),
    )
}

/// Runs I/O to its end or to one deadline.
struct Timer {
    /// Present until it is dropped.
    runtime: Option<Runtime>,
    limit: Duration,
    deadline: Instant,
}

impl Timer {
    fn start(limit: Duration) -> anyhow::Result<Self> {
        Ok(Self { runtime: Some(serve::runtime()?), limit, deadline: Instant::now() + limit })
    }

    fn run<T>(&self, work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
        // Work that is always ready would never meet the deadline by itself.
        let runtime = self.runtime.as_ref().filter(|_| Instant::now() < self.deadline);
        runtime
            .and_then(|it| it.block_on(async { timeout_at(self.deadline, work).await.ok() }))
            .unwrap_or_else(|| {
                let cause = format!("timed out after {}", humantime::format_duration(self.limit));
                Err(io::Error::new(io::ErrorKind::TimedOut, cause))
            })
    }
}

impl Drop for Timer {
    /// A runtime that is simply dropped waits for a name lookup that has timed out.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

struct Connection {
    stream: Stream,
    timer: Rc<Timer>,
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.timer.run(self.stream.read(buffer)) {
            // Many servers close without telling TLS first, and browsers take that for the end.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(0),
            result => result,
        }
    }
}
