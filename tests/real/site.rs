//! A site whose application and uploads share one origin, which is the worst case for a guard.

use crate::support::*;

/// The origin sends at most this much of a range, so a player has to come back for the middle of a file.
const PIECE: usize = 2048;

#[derive(Clone)]
pub struct Upload {
    pub name: &'static str,
    pub fields: Vec<&'static str>,
    pub body: Vec<u8>,
}

impl Upload {
    pub fn new(name: &'static str, fields: &[&'static str], body: impl AsRef<[u8]>) -> Self {
        Self { name, fields: fields.to_vec(), body: body.as_ref().to_vec() }
    }

    /// Like a careless store, it repeats its label on a 304.
    fn answer(&self, request: &Message, wire: &mut Wire) {
        let fields =
            [&self.fields[..], &["ETag: \"1\"", "Cache-Control: no-cache", "Accept-Ranges: bytes"]].concat();
        let range = request.get("range");
        if request.get("if-none-match") == "\"1\"" {
            wire.send(format!("HTTP/1.1 304 Not Modified\r\n{}\r\n\r\n", fields.join("\r\n")));
        } else if let Some((first, last)) = range.trim_start_matches("bytes=").split_once('-') {
            let (first, length): (usize, _) = (first.parse().unwrap(), self.body.len());
            let last = last.parse().unwrap_or(usize::MAX).min(first + PIECE - 1).min(length - 1);
            let range = format!("Content-Range: bytes {first}-{last}/{length}");
            wire.reply(206, &[&fields[..], &[&range]].concat(), &self.body[first..=last]);
        } else {
            wire.reply(200, &fields, &self.body);
        }
    }
}

/// `/files/NAME` is an upload. `/app` is a page of the site's own, which no guard touches.
pub struct Site {
    origin: Origin,
    proxy: Proxy,
}

impl Site {
    /// `settings` are those of the route to the uploads.
    pub fn new(settings: &str, page: String, uploads: Vec<Upload>) -> Self {
        let origin = Origin::serving(move |request, wire| {
            let path = request.target().split('?').next().unwrap();
            match uploads.iter().find(|upload| path.strip_prefix("/files/") == Some(upload.name)) {
                Some(upload) => upload.answer(request, wire),
                None if path == "/app" => wire.reply(200, &["Content-Type: text/html"], &page),
                None => wire.reply(404, &[], ""),
            }
        });
        let app = format!("[[route]]\nupstream = '{}'\npath = '/app'\nmode = 'observe'", origin.address);
        Self { proxy: Proxy::before(&origin, &format!("{settings}\n{app}")), origin }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.proxy.address)
    }

    /// The site's page on another origin than that of the uploads.
    pub fn foreign_page(&self) -> String {
        format!("http://{}/app", self.origin.address)
    }

    /// The value of `field` in each request for `target` that reached the origin.
    pub fn seen(&self, target: &str, field: &str) -> Vec<String> {
        let requests = self.origin.requests();
        requests
            .iter()
            .filter(|request| request.target() == target)
            .map(|request| request.get(field))
            .collect()
    }
}
