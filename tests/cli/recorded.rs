//! Recorded browsers and bug reports, through the command line.

#[path = "../../crates/sniffgate-engine/tests/browsers/case_files.rs"]
mod case_files;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::*;
use crate::support::reports;

/// The engine's own tests run every recording. A process for each would take minutes.
#[test]
fn recorded_browsers_are_predicted() {
    let (mut answers, mut false_alarms) = (0, 0);
    for (place, case) in case_files::read_all().iter().filter(|(_, case)| case["core"].is_string()) {
        let path = format!("/file{}", case["ext"].as_str().unwrap_or_default());
        let lines = case["headers"].as_array().into_iter().flatten().map(|line| text(line).to_owned());
        let response = saved(case, lines, &case_files::expand(text(&case["body"])));
        let answer = json(response, &["--http", "--compare", "--path", &path]);
        for row in answer["compare"].as_array().unwrap() {
            let Some(seen) = case[text(&row["profile"])].as_str() else { continue };
            let script_ran = seen.ends_with(" +script");
            let (outcome, essence) = seen.trim_end_matches(" +script").split_once(' ').unwrap();
            assert_eq!(row["outcome"], outcome, "{place}: {row}");
            // A browser reports a type outside ASCII garbled.
            if essence.is_ascii() {
                assert_eq!(row["type"].as_str().unwrap_or("-"), essence.to_lowercase(), "{place}: {row}");
            }
            assert!(row["runs_script"] == true || !script_ran, "{place}: {row}");
            false_alarms += usize::from(case["core"] == "hostile" && row["runs_script"] != script_ran);
            answers += 1;
        }
    }
    assert!(answers == 3 * 553 && false_alarms * 100 < answers, "{false_alarms} of {answers}");
}

#[test]
fn reported_responses_get_the_expected_guard() {
    for case in reports().iter().filter(|case| case["request"]["method"] == "GET") {
        let body = BASE64_STANDARD.decode(text(&case["body_b64"])).unwrap();
        let guard = json(saved(case, lines(case), &body), &["--http"])["guard"].take();
        for field in ["content_type", "inline"] {
            let wanted = &case["guard"][field];
            assert!(wanted.is_null() || *wanted == guard[field], "{}: {guard}", case["id"]);
        }
    }
}

/// A case's response as `curl -i` saves it. Each character of `lines` stands for one byte.
pub fn saved(case: &Value, lines: impl Iterator<Item = String>, body: &[u8]) -> Vec<u8> {
    // Without a length, an empty body would be taken for one that was not saved.
    let length = body.is_empty().then(|| "Content-Length: 0".to_owned());
    let fields: String = lines.chain(length).map(|line| line + "\r\n").collect();
    let head = format!("HTTP/1.1 {} Status\r\n{fields}\r\n", case["status"].as_u64().unwrap_or(200));
    head.chars().map(|c| u8::try_from(c).unwrap()).chain(body.iter().copied()).collect()
}

/// The field lines of a case whose `headers` are pairs of a name and a value.
pub fn lines(case: &Value) -> impl Iterator<Item = String> {
    let fields = case["headers"].as_array().unwrap().iter();
    fields.map(|field| format!("{}: {}", text(&field[0]), text(&field[1])))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
