//! The vectors of web-platform-tests, through the command line.

use std::fs;

use super::{
    recorded::{lines, saved, text},
    *,
};
use crate::support::shared;

/// The engine's own tests run every vector. A process for each would take minutes.
#[test]
#[ignore = "needs outside data: web-platform-tests, in ../shared"]
fn sniffing_vectors_pass() {
    for (name, stride) in [("unknown-mime-types.json", 1), ("scriptable-mime-types.json", 11)] {
        for case in vectors(name).iter().step_by(stride) {
            let body: Vec<_> = text(&case["payload"])
                .split_whitespace()
                .map(|hex| u8::from_str_radix(hex, 16).unwrap())
                .collect();
            assert_eq!(
                json(saved(case, lines(case), &body), &["--http"])["type"],
                case["expected_mime_type"],
                "{case}"
            );
        }
    }
}

#[test]
#[ignore = "needs outside data: web-platform-tests, in ../shared"]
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

fn vectors(name: &str) -> Vec<Value> {
    let mut cases: Vec<Value> =
        serde_json::from_slice(&fs::read(shared("cases/wpt").join(name)).unwrap()).unwrap();
    cases.retain(Value::is_object);
    assert!(!cases.is_empty());
    cases
}
