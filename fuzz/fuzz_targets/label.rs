//! Serializing and parsing again changes nothing, and every profile reads any `Content-Type` lines.

#![no_main]

#[path = "../../crates/sniffgate-engine/tests/editions/invariants/parsing.rs"]
mod parsing;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    parsing::assert_round_trips(data);
    parsing::assert_reads(&data.split(|&byte| byte == b'\n').collect::<Vec<_>>());
});
