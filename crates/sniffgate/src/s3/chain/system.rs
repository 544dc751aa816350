//! All that reqsign can reach of the world: the `AWS_*` variables, files, and our own HTTP client.

use std::{
    collections::HashMap,
    env, fmt,
    path::{Path, PathBuf},
    rc::Rc,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context as _, anyhow, bail, ensure};
use bytes::Bytes;
use http::{Request, Response, header};
use http_body_util::{BodyExt, Full, Limited};
use reqsign_core::{Context, Error, FileRead, HttpSend, StaticEnv};
use sniffgate_transport::{
    InFlight, Limits, Timeouts,
    net::Endpoint,
    upstream::{self, Origin, Pool, Reuse},
};
use tokio::{task::spawn_local, time::timeout};

use crate::{s3::message::error_code, tls, watched::Watched};

/// For one request, from the name's look-up to the end of the answer.
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// Of an answer's head, and of its body. Credentials take a few KiB.
const MAX_SIZE: usize = 64 << 10;

/// It must be used within a `LocalSet`.
pub fn context() -> Context {
    let given = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let envs = as_the_sdks_read(given);
    Context::new()
        .with_http_send(Http { ca: envs.get("AWS_CA_BUNDLE").map(PathBuf::from) })
        .with_file_read(Files::default())
        .with_env(StaticEnv { home_dir: env::home_dir(), envs })
}

/// Changes the variables so that reqsign does with them what Amazon's own clients do.
fn as_the_sdks_read(given: impl Iterator<Item = (String, String)>) -> HashMap<String, String> {
    let mut variables: HashMap<_, _> = given
        .map(|(name, value)| (name, value.trim().to_owned()))
        .filter(|(name, value)| name.starts_with("AWS_") && !value.is_empty())
        .collect();
    if let Some(url) = variables.get_mut("AWS_EC2_METADATA_SERVICE_ENDPOINT") {
        url.truncate(url.trim_end_matches('/').len());
    }
    if variables.contains_key("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE") {
        variables.remove("AWS_CONTAINER_AUTHORIZATION_TOKEN");
    }
    if variables.contains_key("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") {
        variables.remove("AWS_CONTAINER_CREDENTIALS_FULL_URI");
    }
    let profile = variables.get("AWS_DEFAULT_PROFILE").cloned();
    let region = variables.get("AWS_REGION").or(variables.get("AWS_DEFAULT_REGION")).cloned();
    let mut set_default = |name: &str, value: &str| {
        variables.entry(name.to_owned()).or_insert_with(|| value.to_owned());
    };
    // It shows in CloudTrail.
    set_default("AWS_ROLE_SESSION_NAME", "sniffgate");
    if let Some(profile) = profile {
        set_default("AWS_PROFILE", &profile);
    }
    if let Some(region) = region {
        set_default("AWS_REGION", &region);
        set_default("AWS_STS_REGIONAL_ENDPOINTS", "regional");
    }
    variables
}

/// Profiles and tokens are rewritten while we run, so they are watched like any other file of keys.
#[derive(Default)]
struct Files(Mutex<HashMap<String, Watched<String>>>);

impl FileRead for Files {
    async fn file_read(&self, path: &str) -> reqsign_core::Result<Vec<u8>> {
        let files = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = files().get(path).cloned();
        let file = match known {
            Some(file) => {
                file.look_again().await;
                file
            }
            None => {
                let file = Watched::open(Path::new(path), not_empty).map_err(for_reqsign)?;
                files().insert(path.to_owned(), file.clone());
                file
            }
        };
        Ok(file.get().as_bytes().to_vec())
    }
}

fn not_empty(text: &str) -> anyhow::Result<String> {
    ensure!(!text.trim().is_empty(), "it is empty");
    Ok(text.to_owned())
}

/// Without the files' contents.
impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Files")
    }
}

#[derive(Debug)]
struct Http {
    /// The file of the only authorities that are trusted.
    ca: Option<PathBuf>,
}

impl HttpSend for Http {
    async fn http_send(&self, request: Request<Bytes>) -> reqsign_core::Result<Response<Bytes>> {
        // reqsign wants a future that is `Send`. The transport's is not, but the handle of its task is.
        let task = spawn_local(send(request, self.ca.clone()));
        task.await.unwrap_or_else(|error| Err(error.into())).map_err(for_reqsign)
    }
}

/// Any answer but a success is an error here, since reqsign's own would quote the body, which may repeat a token.
/// No redirect is followed.
async fn send(request: Request<Bytes>, ca: Option<PathBuf>) -> anyhow::Result<Response<Bytes>> {
    let (mut head, body) = request.into_parts();
    let (scheme, authority) = head.uri.scheme().zip(head.uri.authority()).context("its address is no URL")?;
    let server: Endpoint = format!("{scheme}://{authority}").parse()?;
    head.headers.insert(header::HOST, server.host_field());
    let tls = server.is_https.then(|| tls::client(ca.as_deref())).transpose()?;

    let limits = Limits { head_size: MAX_SIZE, origin_connections: 1, streams: 1 };
    // Only the one time limit is to end a wait.
    let later = 2 * TIME_LIMIT;
    let timeouts = Timeouts {
        client_head: later,
        connect: later,
        origin_head: later,
        body: later,
        stream: later,
        idle: later,
    };
    let pool = Pool::new(InFlight::default());
    let origin = Origin::new(server.connector(tls), Rc::clone(&pool), limits, timeouts, |_| {});
    let exchange = async {
        let (head, body) =
            upstream::send(&origin, &mut head, Full::new(body), Reuse::Never).await?.into_parts();
        let body = Limited::new(body, MAX_SIZE).collect().await.map_err(anyhow::Error::from_boxed)?;
        anyhow::Ok(Response::from_parts(head, body.to_bytes()))
    };
    let outcome = timeout(TIME_LIMIT, exchange).await;
    pool.retire_connections();
    let response = outcome
        .unwrap_or_else(|_| Err(anyhow!("no answer within {} s", TIME_LIMIT.as_secs())))
        .with_context(|| server.to_string())?;
    if response.status() != 200 {
        let code = error_code(response.body()).map(|code| format!(" ({code})")).unwrap_or_default();
        bail!("{server} answered {}{code}", response.status().as_u16());
    }
    Ok(response)
}

fn for_reqsign(error: anyhow::Error) -> Error {
    Error::unexpected(format!("{error:#}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_containers_relative_address_beats_a_full_one() {
        let [relative, full] =
            ["RELATIVE", "FULL"].map(|kind| format!("AWS_CONTAINER_CREDENTIALS_{kind}_URI"));
        let read = as_the_sdks_read([&relative, &full].map(|name| (name.clone(), "/a".into())).into_iter());
        assert!(read.contains_key(&relative) && !read.contains_key(&full));
    }

    #[test]
    fn a_region_means_its_own_sts_unless_the_old_one_is_asked_for() {
        let sts = |given: &[(&str, &str)]| {
            let read = as_the_sdks_read(given.iter().map(|&(name, value)| (name.into(), value.into())));
            ["AWS_REGION", "AWS_STS_REGIONAL_ENDPOINTS"]
                .map(|name| read.get(name).cloned().unwrap_or_default())
        };
        assert_eq!(sts(&[]), ["", ""]);
        assert_eq!(sts(&[("AWS_REGION", ""), ("AWS_DEFAULT_REGION", "a\n")]), ["a", "regional"]);
        assert_eq!(sts(&[("AWS_REGION", "a"), ("AWS_STS_REGIONAL_ENDPOINTS", "legacy")]), ["a", "legacy"]);
    }
}
