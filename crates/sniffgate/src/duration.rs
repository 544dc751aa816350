//! Lengths of time, as flags spell them.

use std::time::Duration;

use anyhow::Context;
pub use sniffgate_policy::MAX_DURATION as MAX;
use sniffgate_policy::parse_duration;

/// Parses the value of `--timeout` or `--expires`. It cannot be zero, and a bare number means seconds, as it does for curl.
pub fn parse_timeout_flag(text: &str) -> anyhow::Result<Duration> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => parse_duration(text).ok(),
    };
    duration
        .filter(|duration| !duration.is_zero() && *duration <= MAX)
        .context("expected a time such as 30s or 500ms, above zero and of at most 30 days")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_flag_takes_a_bare_number_and_only_the_file_takes_zero() {
        let millis = |result: anyhow::Result<Duration>| result.ok().map(|duration| duration.as_millis());
        for (text, in_file, in_flag) in [
            ("1m 500ms", Some(60_500), Some(60_500)),
            ("30d", Some(2_592_000_000), Some(2_592_000_000)),
            ("0.5", None, Some(500)),
            ("0s", Some(0), None),
            ("31d", None, None),
            ("1e18", None, None),
            ("-1", None, None),
            ("NaN", None, None),
        ] {
            assert_eq!(millis(parse_duration(text).map_err(anyhow::Error::msg)), in_file, "{text}");
            assert_eq!(millis(parse_timeout_flag(text)), in_flag, "{text}");
        }
    }
}
