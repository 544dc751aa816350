//! Ranges and conditions, sent to a directory and to nginx on the same files.

use std::{
    fs::{self, File},
    os::unix::net::UnixStream,
    path::Path,
    process::Command,
    time::{Duration, UNIX_EPOCH},
};

use super::serve;
use crate::support::*;

const MODIFIED: Duration = Duration::from_secs(1_600_000_000);
const BEFORE: &str = "Sun, 13 Sep 2020 12:26:39 GMT";
const THEN: &str = "Sun, 13 Sep 2020 12:26:40 GMT";
const AFTER: &str = "Sun, 13 Sep 2020 12:26:41 GMT";

const RANGES: &str = "0-0|0-9|0-|2-4|9-|9-9|8-99|10-|10-20|99-|-1|-3|-10|-99|-0|00-09|5-2|-|x|1-x|0-1,4-5|0-1,50-60|\
                      50-60,70-80|0-9,|,2-4|8-99999999999999999999999|99999999999999999999999-";
const IRREGULAR_RANGES: [&str; 5] = ["5-2", "-", "x", "1-x", "0-1,4-5"];

/// Each is a request's fields, in which `TAG` stands for the server's own.
fn conditions() -> Vec<String> {
    let tags = ["TAG", "W/TAG", "\"old\"", "\"a,b\", TAG", "*"];
    let dates = [BEFORE, THEN, AFTER, "Sunday, 13-Sep-20 12:26:40 GMT", "Sun Sep 13 12:26:40 2020", "soon"];
    let with = |name: &str, values: &[&str]| -> Vec<String> {
        values.iter().map(|value| format!("{name}: {value}")).collect()
    };
    let expecting = [with("If-Match", &tags), with("If-Unmodified-Since", &dates)].concat();
    let knowing = [with("If-None-Match", &tags), with("If-Modified-Since", &dates)].concat();
    let mut all =
        [with("If-Range", &tags), with("If-Range", &dates), expecting.clone(), knowing.clone()].concat();
    all.extend(
        expecting.iter().flat_map(|first| knowing.iter().map(move |second| format!("{first}\r\n{second}"))),
    );
    all.push(format!("If-Match: TAG\r\nIf-Unmodified-Since: {BEFORE}"));
    all.push(format!("If-None-Match: TAG\r\nIf-Modified-Since: {BEFORE}"));
    all.push(format!("If-None-Match: \"old\"\r\nIf-Modified-Since: {THEN}"));
    all
}

/// The section of RFC 9110 that allows our status, where nginx gives another.
fn allowance(method: &str, range: &str, condition: &str, statuses: (u16, u16)) -> Option<&'static str> {
    let has = |text| condition.contains(text);
    match statuses {
        (200, 206 | 416) if method == "HEAD" => Some("14.2: ranges are defined for GET alone"),
        (200, 206 | 416) if IRREGULAR_RANGES.contains(&range) => Some("14.2: these may be ignored"),
        (200, 206) if ["-10", "-99"].contains(&range) => Some("14.2: a range may be ignored"),
        (206, 416) if ["0-9,", ",2-4"].contains(&range) => Some("5.6.1.2: empty members are ignored"),
        (206, 416) if range.starts_with("8-9999") => Some("14.1.1: a number may have any size"),
        (200, 206 | 416) if has("If-Range: Sunday") || has("If-Range: Sun Sep") => {
            Some("13.1.5: not an exact match")
        }
        (_, 412) if has("If-Unmodified-Since: soon") => Some("13.1.4: an invalid date is ignored"),
        (_, 412) if has("If-Match: TAG\r\nIf-Unmodified-Since") => Some("13.1.4: If-Match has the say"),
        (304, _) if has("If-None-Match: TAG\r\nIf-Modified-Since") => {
            Some("13.1.3: If-None-Match has the say")
        }
        _ => None,
    }
}

fn start_nginx(home: &Path) -> Program {
    let temporary =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path tmp;"));
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
         http {{ access_log off; if_modified_since before; {}
                 server {{ listen unix:{}/nginx.sock; location /files/ {{ alias root/; }} }} }}",
        temporary.concat(),
        home.display(),
    );
    fs::write(home.join("nginx.conf"), config).unwrap();
    Program::spawn(Command::new("nginx").args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(home))
}

/// The status, the `Content-Range`, and the bytes of the file.
fn ask(mut wire: Wire, method: &str, fields: &str) -> (u16, String, String) {
    let fields = fields.replace("TAG", &wire.get("/files/a.txt").get("etag"));
    let head = wire.begin(&format!("{method} /files/a.txt"), &[&fields]).head().unwrap();
    let has_file = method == "GET" && head.status() < 300;
    let response = if has_file { wire.complete(head).unwrap() } else { head };
    (response.status(), response.get("content-range"), response.text())
}

#[test]
#[ignore = "needs nginx"]
fn each_difference_from_nginx_is_one_that_http_allows() {
    let (home, proxy) = serve(&[("a.txt", b"0123456789")]);
    File::open(home.path().join("root/a.txt")).unwrap().set_modified(UNIX_EPOCH + MODIFIED).unwrap();
    let _nginx = start_nginx(home.path());
    let nginx =
        || Wire::new(eventually("nginx", || UnixStream::connect(home.path().join("nginx.sock")).ok()));

    let conditions = conditions();
    let ranges_alone = RANGES.split('|').map(|range| (range, ""));
    let combined =
        conditions.iter().flat_map(|condition| ["", "2-4", "10-"].map(|range| (range, &**condition)));
    let mut unexplained = Vec::new();
    for (range, condition) in ranges_alone.chain(combined) {
        let range_field = if range.is_empty() { String::new() } else { format!("Range: bytes={range}\r\n") };
        let fields = range_field + condition;
        for method in ["GET", "HEAD"] {
            let [ours, theirs] = [proxy.connect(), nginx()].map(|wire| ask(wire, method, fields.trim_end()));
            if ours != theirs && allowance(method, range, condition, (ours.0, theirs.0)).is_none() {
                unexplained.push(format!("{method} {fields:?}: {ours:?}, but nginx {theirs:?}"));
            }
        }
    }
    assert!(unexplained.is_empty(), "{}", unexplained.join("\n"));
}
