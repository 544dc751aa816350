//! `Sniff-Status`, a structured dictionary (RFC 9651).

use http::HeaderValue;

use super::syntax::push_quoted;

/// A `match` of a status against rows of members, each of which gives its field's value as a constant.
macro_rules! ready_made {
    ($members:expr; $($rule:literal $(supplied $supplied:literal)? $(format $format:literal)? => $action:literal by $witness:literal,)+) => {
        match $members {
            $(($rule, ready_made!($($supplied)?), ready_made!($($format)?), $action, Some($witness)) => {
                Some(const {
                    HeaderValue::from_static(concat!(
                        "profile=whatwg, rule=", $rule,
                        $(", supplied=\"", $supplied, "\"",)?
                        $(", format=\"", $format, "\"",)?
                        ", action=", $action, ", witness=", $witness,
                    ))
                })
            })+
            _ => None,
        }
    };
    ($member:literal) => { Some($member) };
    () => { None };
}

/// The members, in the order in which they are sent. All are printable ASCII.
pub(crate) struct SniffStatus<'a> {
    pub(crate) profile: &'a str,
    pub(crate) rule: &'a str,
    pub(crate) supplied: Option<&'a str>,
    pub(crate) skipped: Option<&'a str>,
    pub(crate) format: Option<&'a str>,
    pub(crate) action: &'a str,
    pub(crate) witness: Option<&'a str>,
}

impl SniffStatus<'_> {
    #[inline]
    pub(crate) fn serialize(&self) -> HeaderValue {
        self.ready_made().unwrap_or_else(|| self.write())
    }

    /// The values that most of an upload host's responses get. Each saves an allocation and 400 to 800 instructions.
    fn ready_made(&self) -> Option<HeaderValue> {
        // Every member is named, so that a new one cannot be overlooked here.
        let Self { profile: "whatwg", skipped: None, rule, supplied, format, action, witness } = *self else {
            return None;
        };
        ready_made! { (rule, supplied, format, action, witness);
            "image" supplied "image/jpeg" format "image/jpeg" => "none" by "label",
            "image" supplied "image/png" format "image/png" => "none" by "label",
            "image" supplied "image/webp" format "image/webp" => "none" by "label",
            "supplied" supplied "application/pdf" format "application/pdf" => "none" by "label",
            "supplied" supplied "application/json" => "none" by "label",
            "supplied" supplied "text/plain" => "none" by "label",
            "text-or-binary" supplied "text/plain" => "none" by "label",
            "supplied" supplied "application/octet-stream" format "image/jpeg" => "relabel" by "bytes",
            "supplied" supplied "application/octet-stream" format "image/png" => "relabel" by "bytes",
            "supplied" supplied "application/octet-stream" format "application/pdf" => "relabel" by "bytes",
            "unknown" => "relabel" by "bytes",
        }
    }

    fn write(&self) -> HeaderValue {
        let mut line = Vec::with_capacity(self.length());
        push_token(&mut line, "profile=", Some(self.profile));
        push_token(&mut line, ", rule=", Some(self.rule));
        push_string(&mut line, ", supplied=", self.supplied);
        push_token(&mut line, ", skipped=", self.skipped);
        push_string(&mut line, ", format=", self.format);
        push_token(&mut line, ", action=", Some(self.action));
        push_token(&mut line, ", witness=", self.witness);
        HeaderValue::try_from(line).expect("every member is printable ASCII")
    }

    /// Exact, unless a string needs escapes. A buffer with room to spare would cost `http` a second allocation.
    fn length(&self) -> usize {
        let member = |syntax: &str, value: Option<&str>| value.map_or(0, |value| syntax.len() + value.len());
        member("profile=", Some(self.profile))
            + member(", rule=", Some(self.rule))
            + member(", supplied=\"\"", self.supplied)
            + member(", skipped=", self.skipped)
            + member(", format=\"\"", self.format)
            + member(", action=", Some(self.action))
            + member(", witness=", self.witness)
    }
}

#[inline]
fn push_token(line: &mut Vec<u8>, key: &str, token: Option<&str>) {
    if let Some(token) = token {
        line.extend_from_slice(key.as_bytes());
        line.extend_from_slice(token.as_bytes());
    }
}

#[inline]
fn push_string(line: &mut Vec<u8>, key: &str, text: Option<&str>) {
    if let Some(text) = text {
        line.extend_from_slice(key.as_bytes());
        push_quoted(line, text.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ready_made_value_is_what_would_be_written() {
        let types = [
            None,
            Some("image/jpeg"),
            Some("image/png"),
            Some("image/webp"),
            Some("text/plain"),
            Some("application/json"),
            Some("application/pdf"),
            Some("application/octet-stream"),
        ];
        let mut ready_made = 0;
        for (supplied, format) in
            types.into_iter().flat_map(|supplied| types.map(|format| (supplied, format)))
        {
            for rule in ["image", "supplied", "text-or-binary", "unknown"] {
                for (action, witness) in [("none", Some("label")), ("relabel", Some("bytes")), ("none", None)]
                {
                    for (profile, skipped) in
                        [("whatwg", None), ("whatwg", Some("timeout")), ("webkit", None)]
                    {
                        let status =
                            SniffStatus { profile, rule, supplied, skipped, format, action, witness };
                        assert_eq!(status.serialize(), status.write());
                        assert_eq!(status.length(), status.write().len());
                        ready_made += usize::from(status.ready_made().is_some());
                    }
                }
            }
        }
        assert_eq!(ready_made, 11);
    }
}
