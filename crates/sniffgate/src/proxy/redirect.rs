//! `X-Accel-Redirect`: an application names a file of an `internal` route, and the client gets that in its place.

use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Uri, header, request::Parts};
use http_body::Body;
use http_body_util::{BodyExt, Limited};
use percent_encoding::percent_decode_str;
use tokio::{task::spawn_local, time::timeout};
use tower_sniffgate::SniffBody;

use super::{origin_body::OriginBody, validate::Valid};
use crate::{
    config::Config,
    route::{Route, Target, path},
    text::Printable,
};

pub static X_ACCEL_REDIRECT: HeaderName = HeaderName::from_static("x-accel-redirect");
static X_ACCEL_MAPPING: HeaderName = HeaderName::from_static("x-accel-mapping");

/// The fields by which a client could choose the file. Rack and Symfony make the redirect from the first two,
/// and some origins repeat or store a request's fields. CGI and its heirs read `_` in a name as `-`.
const NOT_FROM_CLIENTS: [&str; 3] = ["x-accel-mapping", "x-sendfile-type", "x-accel-redirect"];

/// Fields that only an object store sends: S3 and those like it, Google's, Azure's, and Swift.
const OF_A_STORE: [&str; 4] =
    ["x-amz-request-id", "x-guploader-uploadid", "x-ms-blob-type", "x-openstack-request-id"];

/// How much of an application's body is read to keep its connection, and for how long.
const MAX_DISCARDED: usize = 64 << 10;
const DISCARD_TIME: Duration = Duration::from_secs(1);

/// The most bytes that are logged of a target.
const MAX_LOGGED: usize = 1024;

/// Why a redirect is not followed, in words for the log.
pub type Fault = &'static str;

/// The value of `X-Accel-Mapping`, from which Rack and Symfony learn each internal directory's `path`.
pub fn mapping(routes: &[Route]) -> Option<HeaderValue> {
    let pair = |route: &Route| {
        let root = route.root.as_ref()?.to_str()?.trim_end_matches('/');
        let path = percent_decode_str(route.path.trim_end_matches('/')).decode_utf8().ok()?;
        let can_be_told = !path::segments(&route.path).any(path::is_wildcard)
            && ![root, &path].iter().any(|side| side.contains([',', '=']));
        can_be_told.then(|| (root.len(), format!("{root}/={path}/")))
    };
    let mut pairs: Vec<_> = routes.iter().filter(|route| route.is_internal).filter_map(pair).collect();
    // The first that matches is taken, so a directory comes before those that hold it.
    pairs.sort_by(|one, other| other.cmp(one));
    let pairs: Vec<_> = pairs.into_iter().map(|(_, pair)| pair).collect();
    HeaderValue::try_from(pairs.join(",")).ok().filter(|value| !value.is_empty())
}

/// Whether a private file's origin sees this field of the client's: it tells which bytes are wanted, or who asks
/// and what for. Applications have credentials in fields of any name, so a list of those to drop would never be whole.
pub fn is_for_the_file(name: &HeaderName) -> bool {
    let name = name.as_str();
    matches!(
        name,
        "accept"
            | "accept-encoding"
            | "if-match"
            | "if-modified-since"
            | "if-none-match"
            | "if-range"
            | "if-unmodified-since"
            | "origin"
            | "range"
            | "sec-fetch-dest"
            | "sec-fetch-mode"
            | "sniff-probe"
            | "upgrade-insecure-requests"
            | "user-agent"
            | "x-forwarded-for"
            | "x-forwarded-proto"
            | "x-request-id"
    )
}

/// What is kept of a request to an application, in case the answer is a redirect.
pub struct Asked {
    is_head: bool,
    /// As the client sent it.
    target: Uri,
    fields: HeaderMap,
}

impl Asked {
    /// Also readies the request for an application that may redirect.
    pub fn keep(target: Uri, head: &mut Parts, mapping: Option<&HeaderValue>) -> Self {
        let (mut fields, mut forged) = (HeaderMap::new(), Vec::new());
        for (name, value) in &head.headers {
            let is_spelt = |ours: &str| name.as_str().split(['-', '_']).eq(ours.split('-'));
            if is_for_the_file(name) {
                fields.append(name, value.clone());
            } else if NOT_FROM_CLIENTS.iter().any(|ours| ours.len() == name.as_str().len() && is_spelt(ours))
            {
                forged.push(name.clone());
            }
        }
        for name in forged {
            head.headers.remove(name);
        }
        if let Some(mapping) = mapping {
            head.headers.insert(&X_ACCEL_MAPPING, mapping.clone());
        }
        Self { is_head: head.method == Method::HEAD, target, fields }
    }

    /// The index of the internal route that the application's `answer` names, and the request to it.
    pub fn follow(self, answer: &HeaderMap, config: &Config, valid: &Valid) -> Result<(usize, Parts), Fault> {
        let mut lines = answer.get_all(&X_ACCEL_REDIRECT).iter();
        let value = lines.next().filter(|first| lines.all(|line| line == *first));
        let value = value.ok_or("the response names several files")?.as_bytes();
        if is_from_a_store(answer) {
            return Err("it comes from an object store, where whoever uploads could have set it");
        }
        let by_name;
        let value = if value.starts_with(b"@") {
            by_name =
                self.below_named_route(value, &config.routes).ok_or("no internal route has this name")?;
            by_name.as_bytes()
        } else {
            value
        };
        let target = Target::read(value).ok_or("the path holds a NUL")?;
        let found = config.router.find_internal(&config.routes, valid.host_name(), &target.path);
        let (index, path) = found.ok_or("no internal route has this path")?;

        let (mut head, ()) = Request::new(()).into_parts();
        head.method = if self.is_head { Method::HEAD } else { Method::GET };
        head.uri = target.with_query(path).try_into().or(Err("the path is too long"))?;
        head.headers = self.fields;
        Ok((index, head))
    }

    /// Like nginx's named location, a route whose `name` starts with `@` gets the path that the client asked for.
    fn below_named_route(&self, name: &[u8], routes: &[Route]) -> Option<String> {
        let route = routes.iter().find(|route| route.is_internal && route.name.as_bytes() == name)?;
        Some([route.path.trim_end_matches('/'), self.target.path()].concat())
    }
}

/// A store sends fields that its objects' uploaders chose, and nobody there decides who may read a file.
fn is_from_a_store(answer: &HeaderMap) -> bool {
    answer.keys().any(|name| OF_A_STORE.contains(&name.as_str()))
        || answer.get(header::SERVER).is_some_and(|name| name.as_bytes().starts_with(b"SeaweedFS"))
}

/// The field's path. Its query may hold a signature.
pub fn path_to_log(value: &HeaderValue) -> Printable<String> {
    let value = value.as_bytes();
    let end = value.iter().position(|&byte| byte == b'?').unwrap_or(value.len());
    Printable(String::from_utf8_lossy(&value[..end.min(MAX_LOGGED)]).into_owned())
}

/// Lets go of the body beside the field, without waiting for it.
///
/// One that came with its head has freed its connection already, and the last chunk of another is worth a moment.
/// A stated length is not: django-sendfile2 and Symfony state the file's, and send nothing.
pub fn discard(body: SniffBody<OriginBody>) {
    if !body.is_end_stream() && body.size_hint().exact().is_none() {
        let mut body = Limited::new(body, MAX_DISCARDED);
        spawn_local(timeout(DISCARD_TIME, async move { while let Some(Ok(_)) = body.frame().await {} }));
    }
}
