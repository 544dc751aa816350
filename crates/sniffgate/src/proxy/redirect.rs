//! `X-Accel-Redirect`: an application names a file of an `internal` route, and the client gets that in its place.
//! `X-Sendfile`, which is all that Flask can send, names the file by its place on the disk.

use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Uri, header, request::Parts};
use http_body::Body;
use http_body_util::{BodyExt, Limited};
use tokio::{task::spawn_local, time::timeout};
use tower_sniffgate::SniffBody;

use super::{origin_body::OriginBody, validate::Valid};
use crate::{config::Config, route::Target, text::Printable};

static X_ACCEL_REDIRECT: HeaderName = HeaderName::from_static("x-accel-redirect");
static X_SENDFILE: HeaderName = HeaderName::from_static("x-sendfile");
static X_ACCEL_MAPPING: HeaderName = HeaderName::from_static("x-accel-mapping");
static X_SENDFILE_TYPE: HeaderName = HeaderName::from_static("x-sendfile-type");

/// Without it Symfony sends the file itself, past the internal route's guard. In this spelling Rack 2 does not obey
/// it unasked, as it would then redirect every file of a Rails application, its style sheets too. Rack 3 obeys every
/// spelling that Symfony does, until it stops reading the field in 3.1.18 and 3.2.3.
const SENDFILE_TYPE: HeaderValue = HeaderValue::from_static("x-accel-redirect");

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

/// Whether a response names a file that the client is to get in its place.
pub fn names_a_file(answer: &HeaderMap) -> bool {
    answer.keys().any(|name| name == X_ACCEL_REDIRECT || name == X_SENDFILE)
}

/// The value that names the file, for the log.
pub fn named_file(answer: &HeaderMap) -> HeaderValue {
    answer[naming_field(answer)].clone()
}

/// Some applications send both fields, to suit any server.
fn naming_field(answer: &HeaderMap) -> &'static HeaderName {
    if answer.contains_key(&X_ACCEL_REDIRECT) { &X_ACCEL_REDIRECT } else { &X_SENDFILE }
}

/// Trailers come too late to be followed, and no client may see these fields.
pub fn remove_fields(trailers: &mut HeaderMap) {
    trailers.remove(&X_ACCEL_REDIRECT);
    trailers.remove(&X_SENDFILE);
}

/// Whether a client could choose the file by this field. Rack and Symfony make the redirect from two of them,
/// and some origins repeat or store a request's fields. CGI and its heirs read `_` in a name as `-`.
fn is_not_for_clients(name: &HeaderName) -> bool {
    let name = name.as_str();
    let is_spelt = |ours: &&HeaderName| name.split(['-', '_']).eq(ours.as_str().split('-'));
    name.starts_with('x')
        && [&X_ACCEL_MAPPING, &X_SENDFILE_TYPE, &X_ACCEL_REDIRECT, &X_SENDFILE]
            .iter()
            .any(|ours| ours.as_str().len() == name.len() && is_spelt(ours))
}

/// Whether a private file's origin sees this field of the client's: it tells which bytes are wanted, or who asks
/// and what for. Applications have credentials in fields of any name, so a list of those to drop would never be whole.
pub fn is_for_the_file(name: &HeaderName) -> bool {
    shapes_the_answer(name)
        || matches!(
            name.as_str(),
            "accept-encoding"
                | "origin"
                | "user-agent"
                | "x-forwarded-for"
                | "x-forwarded-proto"
                | "x-request-id"
        )
}

/// Those of them that a directory or the guard reads.
fn shapes_the_answer(name: &HeaderName) -> bool {
    matches!(
        name.as_str(),
        "accept"
            | "if-match"
            | "if-modified-since"
            | "if-none-match"
            | "if-range"
            | "if-unmodified-since"
            | "range"
            | "sec-fetch-dest"
            | "sec-fetch-mode"
            | "sniff-probe"
            | "upgrade-insecure-requests"
    )
}

/// What is kept of a request to an application, in case the answer is a redirect.
pub struct Asked {
    is_head: bool,
    /// As the client sent it.
    target: Uri,
    /// In a list, which is cheaper to fill than a map: most answers are no redirect.
    fields: Vec<(HeaderName, HeaderValue)>,
}

impl Asked {
    /// Also readies the request for an application that may redirect.
    pub fn keep(target: Uri, head: &mut Parts, mapping: Option<&HeaderValue>) -> Self {
        let (mut fields, mut forged) = (Vec::with_capacity(head.headers.len()), Vec::new());
        for (name, value) in &head.headers {
            if is_for_the_file(name) {
                fields.push((name.clone(), value.clone()));
            } else if is_not_for_clients(name) {
                forged.push(name.clone());
            }
        }
        for name in forged {
            head.headers.remove(name);
        }
        if let Some(mapping) = mapping {
            head.headers.insert(&X_ACCEL_MAPPING, mapping.clone());
            head.headers.insert(&X_SENDFILE_TYPE, SENDFILE_TYPE);
        }
        Self { is_head: head.method == Method::HEAD, target, fields }
    }

    /// The index of the internal route that the application's `answer` names, and the request to it.
    pub fn follow(self, answer: &HeaderMap, config: &Config, valid: &Valid) -> Result<(usize, Parts), Fault> {
        let field = naming_field(answer);
        let mut lines = answer.get_all(field).iter();
        let value = lines.next().filter(|first| lines.all(|line| line == *first));
        let value = value.ok_or("the response names several files")?.as_bytes();
        if is_from_a_store(answer) {
            return Err("it comes from an object store, where whoever uploads could have set it");
        }
        let (index, target) = if field == X_SENDFILE {
            find_on_disk(value, config, valid)
                .ok_or("X-Sendfile names a file outside every internal `root`")?
        } else if value.starts_with(b"@") {
            self.find_by_name(value, config, valid)
                .ok_or("no internal route of this name takes the client's host and path")?
        } else {
            find(value, config, valid)?
        };

        let (mut head, ()) = Request::new(()).into_parts();
        head.method = if self.is_head { Method::HEAD } else { Method::GET };
        head.uri = target.try_into().or(Err("the path is too long"))?;
        let has_origin = config.routes[index].root.is_none();
        head.headers =
            self.fields.into_iter().filter(|(name, _)| has_origin || shapes_the_answer(name)).collect();
        Ok((index, head))
    }

    /// Like nginx's named location, a route whose `name` starts with `@` gets the path that the client asked for.
    /// The client chose that path, so it must not lead on to another internal route.
    fn find_by_name(&self, name: &[u8], config: &Config, valid: &Valid) -> Option<(usize, String)> {
        let mut routes = config.routes.iter().enumerate().filter(|(_, route)| route.name.as_bytes() == name);
        routes.find_map(|(named, route)| {
            let path = [route.path.trim_end_matches('/'), self.target.path()].concat();
            find(path.as_bytes(), config, valid).ok().filter(|(index, _)| *index == named)
        })
    }
}

/// The index of the internal route that an `X-Accel-Redirect` names, and the target of the request to it.
fn find(value: &[u8], config: &Config, valid: &Valid) -> Result<(usize, String), Fault> {
    let target = Target::read(value).ok_or("the path holds a NUL")?;
    let found = config.router.find_internal(&config.routes, valid.host_name(), &target.path);
    let (index, path) = found.ok_or("no internal route has this path")?;
    Ok((index, target.with_query(path)))
}

/// The same for an `X-Sendfile`, in which nothing is percent-encoded. Python's servers write it in Latin-1.
fn find_on_disk(value: &[u8], config: &Config, valid: &Valid) -> Option<(usize, String)> {
    let file =
        String::from_utf8(value.to_vec()).unwrap_or_else(|_| value.iter().copied().map(char::from).collect());
    config.internal_roots.paths_of(&file).find_map(|(holder, path)| {
        let found = config.router.find_internal(&config.routes, valid.host_name(), path.as_bytes());
        found.filter(|(index, _)| *index == holder)
    })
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
