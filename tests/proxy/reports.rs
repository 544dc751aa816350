//! The proxy against responses modelled on public bug reports.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

use crate::support::*;

fn lines(fields: &Value) -> Vec<String> {
    let fields = fields.as_array().unwrap().iter();
    fields.map(|field| format!("{}: {}", field[0].as_str().unwrap(), field[1].as_str().unwrap())).collect()
}

#[test]
fn every_reported_case_is_served_as_expected() {
    for case in reports() {
        let body = STANDARD.decode(case["body_b64"].as_str().unwrap()).unwrap();
        let head =
            format!("HTTP/1.1 {} Status\r\n{}\r\n\r\n", case["status"], lines(&case["headers"]).join("\r\n"));
        let answer = [head.as_bytes(), &body].concat();
        let proxy = Proxy::before(&Origin::serving(move |_, wire| assert!(wire.send(&answer))), "");

        let (request, mut client) = (&case["request"], proxy.connect());
        let line = format!("{} {}", request["method"].as_str().unwrap(), request["path"].as_str().unwrap());
        let response = client
            .begin(&line, &lines(&request["headers"]).iter().map(String::as_str).collect::<Vec<_>>())
            .head()
            .unwrap();
        assert_eq!(
            (Value::from(response.status()), client.exactly(body.len()).unwrap()),
            (case["status"].clone(), body)
        );

        if let Some(essence) = case["guard"]["content_type"].as_str() {
            assert_eq!(response.get("content-type").split(';').next(), Some(essence), "{}", case["id"]);
        }
        if let Some(is_inline) = case["guard"]["inline"].as_bool() {
            assert_eq!(
                response.get("content-disposition").starts_with("attachment"),
                !is_inline,
                "{}",
                case["id"]
            );
            assert!(is_inline || response.is_sandboxed(), "{}", case["id"]);
        }
    }
}
