//! An object store with S3's API.
//!
//! A store keeps the body of any PUT that it does not recognise as something else. So a request is a call, or a later
//! part, only if its method and its whole query leave no other reading. All else is judged as an object.

use http::{Method, header, uri::Authority};

use super::{Reading, needs_protocol, read_with, tus, unseen};
use crate::upload::{
    head::{Head, parse_number},
    judge::Claims,
    reader::{
        Document, DocumentOrFile, File, FileCheck, Form, Framing, Inflated, MAX_DOCUMENT, NoFileIf, Raw,
        Reader, Store,
    },
    refusal::{Refusal, RefusalReason},
    rules::{Rules, Size},
    store::is_address,
};

/// The calls that store no object: their method, the names in their query, and their document's root.
const CALLS: [(Method, &[&str], &str); 7] = [
    (Method::POST, &["delete"], "Delete"),
    (Method::POST, &["restore"], "RestoreRequest"),
    (Method::POST, &["select", "select-type=2"], "SelectObjectContentRequest"),
    (Method::PUT, &["acl"], "AccessControlPolicy"),
    (Method::PUT, &["legal-hold"], "LegalHold"),
    (Method::PUT, &["retention"], "Retention"),
    (Method::PUT, &["tagging"], "Tagging"),
];

/// What SDKs and presigned URLs add to any query, besides `x-amz-*`, in lower case.
const INCIDENTAL: [&str; 7] =
    ["x-id", "versionid", "awsaccesskeyid", "expires", "signature", "content-type", "content-md5"];

/// Swift changes nothing without one of these fields or parameters.
const SWIFT_CREDENTIALS: [&str; 3] = ["x-auth-token", "x-storage-token", "temp_url_sig"];

pub(super) fn read(rules: &Rules, head: Head<'_>) -> Reading {
    match (read_as_store(rules, head)?, rules.max_size) {
        (Some(reader), Some(Size(limit))) if rules.is_presumed && may_be_decompressed(head) => {
            read_with(Inflated::new(reader, &head.codings(), limit)?)
        }
        (reader, _) => Ok(reader),
    }
}

/// Whether a server that is no store could undo the body's coding, as formidable does.
fn may_be_decompressed(head: Head<'_>) -> bool {
    // Framing opens with a digit. These open with a signature, so their decoders stop there.
    let stays = |coding: &Vec<u8>| {
        matches!(&coding[..], b"gzip" | b"x-gzip" | b"zstd") && framing(head) == Framing::AwsChunked
    };
    !head.is_bodiless() && !head.codings().iter().all(stays)
}

fn read_as_store(rules: &Rules, head: Head<'_>) -> Reading {
    if let Some(field) = tus::any_field(head) {
        return Err(needs_protocol(&format!("A request with {field}"), r#""tus", "form" or "http""#));
    }
    unseen::refuse_unseen(rules, head)?;
    let is_in_parts = head.has_parameter("uploads") || head.has_parameter("uploadId");
    if head.mentions_multipart() && (!head.is_bodiless() || head.method == Method::PUT || is_in_parts) {
        // A store keeps such a PUT as it is, and looks for a list of parts anywhere in a body.
        if head.method != Method::POST || is_in_parts {
            return Err(needs_protocol("A form that is not a plain POST", r#""form" or "http""#));
        }
        unseen::is_first_range(head)?;
        return read_with(Form::new(rules, head, Store::Yes)?);
    }
    if is_in_parts {
        unseen::refuse_coded_piece(rules, head)?;
    }

    let query = own_query(head);
    let is_call = |(method, names, _): &&(Method, &[&str], &str)| {
        method == head.method && query.as_deref() == Some(names)
    };
    if let Some(&(_, _, root)) = CALLS.iter().find(is_call) {
        read_call(rules, head, Document::new(root))
    } else if query.is_some_and(|query| query.is_empty()) && may_make_bucket(head)? {
        read_with(DocumentOrFile::new(Document::new("CreateBucketConfiguration"), object(rules, head)))
    } else if is_part(head) {
        read_part(rules, head)
    } else if head.method == Method::POST && head.has_parameter("uploadId") {
        require_in_parts(rules)?;
        // Stores differ in whether such a request ends an upload or starts one.
        if head.has_parameter("uploads") {
            return Err(Refusal::new(
                RefusalReason::Piece,
                "A request cannot both start and complete an upload.",
            ));
        }
        read_call(rules, head, Document::of_parts())
    } else if head.is_bodiless() && head.method != Method::PUT {
        // The start of an upload in parts gives the object its label. To Swift, any POST gives it a new one.
        if head.has_parameter("uploads") {
            rules.files().check_claims(&claims(head)?)?;
        } else if head.method == Method::POST {
            check_label_of_call(rules, head)?;
        }
        Ok(None)
    } else {
        object(rules, head).map(Some)
    }
}

/// What a store keeps of the request with the object.
pub(super) fn claims(head: Head<'_>) -> Result<Claims, Refusal> {
    let mut claims = head.claims()?.keeping(head.label());
    // On this order, Swift replaces the label by the key's.
    let has_label = !head.has("x-detect-content-type")
        && head.has("content-type")
        && head.values("content-type").all(|label| !label.trim_ascii().is_empty());
    claims.add_key(&head.path(), has_label);
    Ok(claims)
}

pub(super) fn is_part(head: Head<'_>) -> bool {
    head.has_parameter("uploadId") && head.has_parameter("partNumber")
}

/// Stores go by `x-amz-content-sha256`. Some SDKs leave the coding out, and tools that copy objects repeat it
/// on bodies that have no framing.
pub(super) fn framing(head: Head<'_>) -> Framing {
    let is_framed = if head.has("x-amz-content-sha256") {
        head.values("x-amz-content-sha256").any(|hash| hash.to_ascii_uppercase().starts_with(b"STREAMING-"))
    } else {
        let mut codings = head.lines("content-encoding").flat_map(|line| line.split(|&byte| byte == b','));
        codings.any(|coding| coding.trim_ascii().eq_ignore_ascii_case(b"aws-chunked"))
    };
    if is_framed { Framing::AwsChunked } else { Framing::None }
}

fn object(rules: &Rules, head: Head<'_>) -> Result<Box<dyn Reader>, Refusal> {
    let file = File {
        claims: claims(head)?,
        codings: head.codings(),
        may_go_on: unseen::is_first_range(head)?,
        no_file_if: if head.method != Method::PUT || head.uri.path().ends_with('/') {
            NoFileIf::Empty
        } else {
            NoFileIf::Never
        },
        part: None,
    };
    Ok(Box::new(Raw::new(rules, head, FileCheck::new(rules, rules.files(), file)?, framing(head))?))
}

fn read_call(rules: &Rules, head: Head<'_>, document: Document) -> Reading {
    check_label_of_call(rules, head)?;
    read_with(document)
}

/// Clients label their calls as XML, which is harmless unless Swift gives that label to the object.
fn check_label_of_call(rules: &Rules, head: Head<'_>) -> Result<(), Refusal> {
    let claims = Claims::new(None::<&[u8]>, head.labels()?);
    let is_for_swift = SWIFT_CREDENTIALS.into_iter().any(|name| head.has(name));
    if claims.say_at_most_xml() && !is_for_swift { Ok(()) } else { rules.files().check_claims(&claims) }
}

fn read_part(rules: &Rules, head: Head<'_>) -> Reading {
    require_in_parts(rules)?;
    unseen::is_first_range(head)?;
    let number = part_number(head).filter(|_| !head.headers.contains_key(header::CONTENT_RANGE));
    rules.files().check_claims(&head.claims()?)?;
    let file = match number {
        // Only the last part may be under 5 MiB, so a first part that ends within the window is the file.
        Some(1) => {
            let mut claims = Claims::default().with_label_elsewhere();
            claims.add_name(&head.path());
            FileCheck::new(rules, rules.files(), File { claims, ..File::default() })?
        }
        Some(2..) => FileCheck::of_later_piece(rules.files(), 0),
        _ => {
            let message = "A part needs a PUT with one plain partNumber and uploadId. A store may keep it as an object.";
            return Err(Refusal::new(RefusalReason::Piece, message));
        }
    };
    read_with(Raw::new(rules, head, file, framing(head))?)
}

fn require_in_parts(rules: &Rules) -> Result<(), Refusal> {
    let message =
        "An upload in parts cannot be checked as a whole. Upload the file at once, or set in_parts = true.";
    if rules.in_parts { Ok(()) } else { Err(Refusal::new(RefusalReason::Piece, message)) }
}

/// The number of a part that no store could take for another, or for an object.
fn part_number(head: Head<'_>) -> Option<u64> {
    let [number, id] = own_query(head)?[..] else { return None };
    // MinIO takes a part whose id has a line feed for an object.
    let is_plain = |id: &[u8]| !id.is_empty() && id.iter().all(u8::is_ascii_graphic);
    let is_part = head.method == Method::PUT
        && id.starts_with("uploadId=")
        && head.parameters("uploadId").all(|id| is_plain(&id));
    parse_number(number.strip_prefix("partNumber=")?.as_bytes()).filter(|_| is_part)
}

/// The parameters that say what the request is, sorted, as they are written but for the `=` of an empty value.
///
/// Gives `None` if servers could split or decode the query differently.
fn own_query(head: Head<'_>) -> Option<Vec<&str>> {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let is_incidental = |pair: &str| {
        let name = pair.split('=').next().unwrap_or_default().to_ascii_lowercase();
        name.is_empty() || INCIDENTAL.contains(&name.as_str()) || name.starts_with("x-amz-")
    };
    let query = head.query();
    let pairs = query.split('&').filter(|pair| !is_incidental(pair));
    let mut pairs: Vec<_> =
        pairs.map(|pair| pair.strip_suffix('=').filter(|name| !name.contains('=')).unwrap_or(pair)).collect();
    pairs.sort_unstable();
    (!query.contains(';') && query.split('%').skip(1).all(is_escape)).then_some(pairs)
}

fn may_make_bucket(head: Head<'_>) -> Result<bool, Refusal> {
    let is_short_put = head.method == Method::PUT && head.length.unwrap_or(0) <= MAX_DOCUMENT;
    Ok(is_short_put && names_bucket(head) && claims(head)?.say_at_most_xml())
}

/// Whether the path is certain to name a bucket. On a virtual host, such as `bucket.store.example`, it names an object.
fn names_bucket(head: Head<'_>) -> bool {
    let host = head.headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(host) = head.uri.authority().cloned().or(host) else { return false };
    let host = host.host();
    // These are the usual names of a whole store.
    let is_path_style =
        is_address(host) || !host.contains('.') || host.starts_with("s3.") || host.starts_with("minio.");
    let path = head.path();
    let name = path.strip_suffix(b"/").unwrap_or(&path);
    let depth = name.iter().filter(|&&byte| byte == b'/').count();
    depth == usize::from(is_path_style)
}
