//! Recorded browsers, bug reports and web-platform-tests, through the command line.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::*;
use crate::support::shared;

#[test]
#[ignore = "needs ../shared"]
fn recorded_browsers_are_predicted() {
    let (mut answers, mut false_alarms) = (0, 0);
    for case in lines("cases/browsers.jsonl") {
        let path = format!("/file.{}", case["ext"].as_str().unwrap_or_default());
        let answer = json(saved(&case, &body(&case)), &["--http", "--compare", "--path", &path]);
        for row in answer["compare"].as_array().unwrap() {
            let Some(seen) = case["browsers"].get(text(&row["profile"])) else { continue };
            let outcome = text(&seen["outcome"]).replace("document", "shown").replace("download", "saved");
            assert_eq!(row["outcome"], outcome, "{}: {row}", case["id"]);
            // A browser reports a type outside ASCII garbled.
            if seen["type"].as_str().is_none_or(str::is_ascii) {
                assert_eq!(
                    row["type"].as_str(),
                    seen["type"].as_str().map(str::to_lowercase).as_deref(),
                    "{case}"
                );
            }
            assert!(row["runs_script"] == true || seen["script_ran"] == false, "{}: {row}", case["id"]);
            false_alarms += usize::from(case["marker"] == true && row["runs_script"] != seen["script_ran"]);
            answers += 1;
        }
    }
    assert!(answers == 3 * 553 && false_alarms * 100 < answers, "{false_alarms} of {answers}");
}

#[test]
#[ignore = "needs ../shared"]
fn reported_responses_get_the_expected_guard() {
    let cases = lines("cases/reports.jsonl");
    assert_eq!(cases.len(), 24);
    for case in cases.iter().filter(|case| case["request"]["method"] == "GET") {
        let guard = json(saved(case, &body(case)), &["--http"])["guard"].take();
        for field in ["content_type", "inline"] {
            assert!(
                case["guard"][field].is_null() || case["guard"][field] == guard[field],
                "{}: {guard}",
                case["id"]
            );
        }
    }
}

/// The engine's own tests run every vector. A process for each would take minutes.
#[test]
#[ignore = "needs ../shared"]
fn sniffing_vectors_pass() {
    for (name, stride) in [("unknown-mime-types.json", 1), ("scriptable-mime-types.json", 11)] {
        for case in vectors(name).iter().step_by(stride) {
            let body: Vec<_> = text(&case["payload"])
                .split_whitespace()
                .map(|hex| u8::from_str_radix(hex, 16).unwrap())
                .collect();
            assert_eq!(json(saved(case, &body), &["--http"])["type"], case["expected_mime_type"], "{case}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn extraction_vectors_pass() {
    for case in vectors("content-types.json") {
        let values = case["contentType"].as_array().unwrap();
        let args: Vec<_> =
            values.iter().map(|value| format!("--header=Content-Type: {}", text(value))).collect();
        assert_eq!(
            json("", &args.iter().map(String::as_str).collect::<Vec<_>>())["supplied"],
            case["mimeType"]
        );
    }
}

fn saved(case: &Value, body: &[u8]) -> Vec<u8> {
    let fields = case["headers"].as_array().unwrap().iter();
    let fields: String =
        fields.map(|field| format!("{}: {}\r\n", text(&field[0]), text(&field[1]))).collect();
    let head = format!("HTTP/1.1 {} Status\r\n{fields}\r\n", case["status"].as_u64().unwrap_or(200));
    head.chars().map(|c| u8::try_from(c).unwrap()).chain(body.iter().copied()).collect()
}

fn body(case: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(text(&case["body_b64"])).unwrap()
}

fn lines(path: &str) -> Vec<Value> {
    fs::read_to_string(shared(path))
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn vectors(name: &str) -> Vec<Value> {
    let mut cases: Vec<Value> =
        serde_json::from_slice(&fs::read(shared("cases/wpt").join(name)).unwrap()).unwrap();
    cases.retain(Value::is_object);
    assert!(!cases.is_empty());
    cases
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
