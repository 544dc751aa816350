//! `Sniff-Status`, a structured dictionary (RFC 9651).

use http::HeaderValue;

use super::syntax::push_quoted;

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
    pub(crate) fn serialize(&self) -> HeaderValue {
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
