//! Fetches a URL up to the head of its final response, following redirects.
//!
//! The connection is the transport's, but the answer is read as a saved one is. The transport's client refuses
//! the malformed heads on which browsers differ, and those are what there is to explain.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use rustls::ClientConfig;
use sniffgate_engine::{Coding, Head, Page};
use sniffgate_transport::{net::Endpoint, upstream::UpstreamError};
use tokio::io::AsyncWriteExt;
use url::{Position, Url};

use super::{
    message::{Lookahead, MAX_EARLIER, RawHead},
    prediction::BROWSERS,
    reader::{EarlierResponse, ResponseReader},
    redact::redact,
    time_limit::TimeLimit,
    url::{authorization, follow},
};
use crate::{duration, tls};

const MAX_REDIRECTS: usize = 10;

/// Fetches URLs as a browser's address bar would, with one HTTP/1.1 connection for each request.
#[derive(clap::Args, Clone)]
pub struct Fetcher {
    /// How long one URL may take, redirects and body included
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration::parse_timeout_flag)]
    timeout: Duration,

    /// Made when the first HTTPS URL needs it.
    #[arg(skip)]
    tls: OnceLock<Result<Arc<ClientConfig>, String>>,
}

impl Fetcher {
    /// The time limit starts now, and goes on to cover the body.
    pub async fn get(&self, mut url: Url) -> anyhow::Result<ResponseReader> {
        let limit = self.time_limit();
        let mut redirects = Vec::new();
        loop {
            let (head, input) = match self.request(&url, limit).await {
                Err(error) if !redirects.is_empty() => {
                    return Err(error.context(format!("redirected to {}", redact(url.as_str()))));
                }
                answer => answer?,
            };
            let Some(location) = head.location() else {
                let mut reader = ResponseReader::fetched(head, input, limit);
                reader.earlier = redirects;
                reader.host = url.host_str().map(str::to_owned);
                reader.response.path = url[Position::BeforePath..].to_owned();
                return Ok(reader);
            };
            ensure!(redirects.len() < MAX_REDIRECTS, "more than {MAX_REDIRECTS} redirects");
            url = follow(&url, location).with_context(|| format!("redirected to {}", redact(location)))?;
            redirects.push(EarlierResponse { status: head.status, location: Some(redact(url.as_str())) });
        }
    }

    /// The time that one URL may take, from now.
    pub fn time_limit(&self) -> TimeLimit {
        TimeLimit::starting_now(self.timeout)
    }

    /// Sends one GET, and reads past interim responses to the final head.
    async fn request(&self, url: &Url, limit: TimeLimit) -> anyhow::Result<(RawHead, Lookahead)> {
        let endpoint: Endpoint = url.origin().ascii_serialization().parse()?;
        let connected = limit.enforce(endpoint.connect(self.tls(&endpoint)?)).await;
        let mut stream = connected.map_err(UpstreamError::Connect).context("cannot connect")?;
        let send = async {
            stream.write_all(request_head(url).as_bytes()).await?;
            stream.flush().await
        };
        limit.enforce(send).await?;

        let mut input = Lookahead::new(stream);
        for _ in 0..=MAX_EARLIER {
            let head = limit.enforce(RawHead::read(&mut input, <[u8]>::is_empty)).await;
            let head = head.context("no answer in HTTP")?;
            if !head.is_interim() {
                return Ok((head, input));
            }
        }
        bail!("more than {MAX_EARLIER} interim responses")
    }

    /// Whom to trust, if the endpoint is one for HTTPS.
    pub fn tls(&self, endpoint: &Endpoint) -> anyhow::Result<Option<&Arc<ClientConfig>>> {
        if !endpoint.is_https {
            return Ok(None);
        }
        let config = self.tls.get_or_init(|| tls::client(None).map_err(|error| format!("{error:#}")));
        config.as_ref().map(Some).map_err(|cause| anyhow!("{cause}"))
    }
}

fn request_head(url: &Url) -> String {
    let authorization = authorization(url).map(|value| format!("Authorization: {value}\r\n"));
    format!(
        "GET {} HTTP/1.1\r\nHost: {}\r\nUser-Agent: sniffgate/{}\r\nAccept: text/html,*/*;q=0.8\r\n\
         Accept-Encoding: {}\r\n{}Connection: close\r\n\r\n",
        &url[Position::BeforePath..],
        &url[Position::BeforeHost..Position::AfterPort],
        env!("CARGO_PKG_VERSION"),
        accepted_codings(),
        authorization.unwrap_or_default(),
    )
}

/// The codings that every browser undoes, so that the one response stands for what each of them would get.
fn accepted_codings() -> String {
    let is_undone_by_all = |coding: &&Coding| {
        let mut head = Head::new();
        head.push("Content-Encoding", coding.name().as_bytes());
        BROWSERS.iter().all(|&browser| Page::codings(browser, &head) == [**coding])
    };
    let names: Vec<_> = Coding::ALL.iter().filter(is_undone_by_all).map(|coding| coding.name()).collect();
    names.join(", ")
}
