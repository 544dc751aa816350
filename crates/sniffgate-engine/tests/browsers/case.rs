//! A recorded response, as the engine takes it.

use std::io::{ErrorKind::UnexpectedEof, Read};

use serde_json::{Value, json};
use sniffgate_engine::{Coding, Head, Page, Prefix, Profile};

use crate::case_files::{expand, read_all};

/// One response, and what each browser did with it.
pub struct Case {
    /// The file and line.
    pub place: String,
    pub body: Vec<u8>,
    fields: Vec<(String, Vec<u8>)>,
    path: String,
    json: Value,
}

/// What one browser did.
#[derive(Debug)]
pub struct Recorded<'a> {
    pub outcome: &'a str,
    pub essence: &'a str,
    pub script_ran: bool,
}

impl Case {
    /// Every case in the project.
    pub fn all() -> Vec<Self> {
        read_all().into_iter().map(|(place, json)| Self::new(place, json)).collect()
    }

    /// A case without recordings. Its `head` is a list with `|` between a status, an extension and field lines.
    pub fn brief(head: &str, body: &str) -> Self {
        let items = || head.split('|').filter(|item| !item.is_empty());
        let json = json!({
            "status": items().find_map(|item| item.parse::<u16>().ok()),
            "ext": items().find(|item| item.starts_with('.')),
            "headers": items().filter(|item| item.contains(':')).collect::<Vec<_>>(),
            "body": body,
        });
        Self::new(head.to_owned(), json)
    }

    fn new(place: String, json: Value) -> Self {
        let field = |line: &Value| {
            let (name, value) = line.as_str().unwrap().split_once(':').unwrap();
            (name.to_owned(), value.chars().map(|latin1| u8::try_from(latin1).unwrap()).collect())
        };
        Self {
            place,
            body: expand(json["body"].as_str().unwrap()),
            fields: json["headers"].as_array().into_iter().flatten().map(field).collect(),
            path: format!("/case{}", json["ext"].as_str().unwrap_or_default()),
            json,
        }
    }

    pub fn head(&self) -> Head<'_> {
        let status = self.json["status"].as_u64().map_or(200, |status| status.try_into().unwrap());
        let mut head = Head::new().with_status(status).with_path(&self.path);
        for (name, value) in &self.fields {
            head.push(name, value);
        }
        head
    }

    pub fn recorded(&self, profile: Profile) -> Recorded<'_> {
        let answer = self.json[profile.name()].as_str().expect("every case is recorded in every browser");
        let (outcome, rest) = answer.split_once(' ').unwrap();
        let essence = rest.trim_end_matches(" +script");
        Recorded { outcome, essence, script_ran: essence != rest }
    }

    /// Decodes and opens the response as a program should. Also gives the bytes that the browser is left with.
    pub fn open(&self, profile: Profile) -> (Page, Vec<u8>) {
        let (head, mut body) = (self.head(), self.body.clone());
        for coding in Page::codings(profile, &head) {
            match decode(coding, &body) {
                Some(decoded) => body = decoded,
                None => {
                    return (
                        Page::undecodable(profile, &head, coding, Prefix::complete(&body)).unwrap(),
                        body,
                    );
                }
            }
        }
        (Page::open(profile, &head, Prefix::complete(&body)).unwrap(), body)
    }
}

/// All that can be decoded, or `None` if the input is rejected before the first byte. An early end is no error.
fn decode(coding: Coding, input: &[u8]) -> Option<Vec<u8>> {
    fn drain(mut decoder: impl Read) -> Option<Vec<u8>> {
        let mut output = Vec::new();
        let is_rejected = decoder.read_to_end(&mut output).is_err_and(|error| error.kind() != UnexpectedEof);
        (!is_rejected || !output.is_empty()).then_some(output)
    }
    match coding {
        Coding::Gzip => drain(flate2::read::GzDecoder::new(input)),
        Coding::Deflate => drain(flate2::read::ZlibDecoder::new(input))
            .or_else(|| drain(flate2::read::DeflateDecoder::new(input))),
        Coding::Brotli => drain(brotli_decompressor::Decompressor::new(input, 4096)),
        Coding::Zstd => drain(ruzstd::decoding::StreamingDecoder::new(input).ok()?),
        _ => panic!("no decoder for {coding:?}"),
    }
}
