//! Lengths of time, as flags and configuration files spell them.

use std::time::Duration;

use anyhow::{Context, ensure};

/// Longer than any useful timeout, and short enough to add to any `Instant`.
pub const MAX: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Parses a time with a unit, such as `30s`, `500ms` or `1h 30m`, of at most 30 days.
///
/// A bare number is refused, since servers disagree on whether it means seconds or milliseconds.
pub fn parse(text: &str) -> anyhow::Result<Duration> {
    // Upper case is not folded: `M` means months, and would pass for minutes.
    let duration = humantime::parse_duration(text)
        .ok()
        .with_context(|| format!("`{text}` is not a time with a unit, such as \"30s\" or \"500ms\""))?;
    ensure!(duration <= MAX, "`{text}` is longer than 30 days");
    Ok(duration)
}

/// Parses the value of `--timeout`. It cannot be zero, and a bare number means seconds, as it does for curl.
pub fn parse_timeout_flag(text: &str) -> anyhow::Result<Duration> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => parse(text).ok(),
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
            assert_eq!(millis(parse(text)), in_file, "{text}");
            assert_eq!(millis(parse_timeout_flag(text)), in_flag, "{text}");
        }
    }
}
