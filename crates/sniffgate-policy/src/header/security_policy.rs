//! The two values of `Content-Security-Policy` that the guard sends.

use http::{HeaderMap, HeaderValue, header};

use super::syntax::field_value;

/// Stops script in every measured browser, and still lets pictures, sound, video and PDF open in a tab.
///
/// It is a macro so that `concat!` can add the sandbox.
macro_rules! default_directives {
    () => {
        "default-src 'none'; img-src 'self' data:; font-src data:; media-src 'self'; \
         style-src 'unsafe-inline'; form-action 'none'"
    };
}

const SANDBOX: &str = "; sandbox";

/// One list of directives, without and with `sandbox`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SecurityPolicy {
    pub(crate) passive: HeaderValue,
    pub(crate) sandboxed: HeaderValue,
}

impl Default for SecurityPolicy {
    fn default() -> Self {
        Self {
            passive: HeaderValue::from_static(default_directives!()),
            sandboxed: HeaderValue::from_static(concat!(default_directives!(), "; sandbox")),
        }
    }
}

impl SecurityPolicy {
    /// Reads an operator's directives, which may be spread over several lines. The error says what is wrong.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let directives: Vec<Vec<&str>> = text
            .split(';')
            .map(|directive| directive.split_ascii_whitespace().collect::<Vec<_>>())
            .filter(|words| !words.is_empty())
            .collect();
        let refuse = |cause| Err(format!("the security policy {cause}"));
        if directives.is_empty() {
            return refuse("is empty");
        }
        if !text.chars().all(|c| c.is_ascii_graphic() || c.is_ascii_whitespace()) {
            return refuse("may hold only printable ASCII");
        }
        if text.contains(',') {
            return refuse("has a comma, which would start a second policy; separate directives with `;`");
        }
        // Browsers obey the first `sandbox`, so `sandbox allow-scripts` here would undo the guard's.
        if directives.iter().any(|words| words[0].eq_ignore_ascii_case("sandbox")) {
            return refuse("may not have `sandbox`: the guard adds it to every type that is not passive");
        }
        let line = directives.iter().map(|words| words.join(" ")).collect::<Vec<_>>().join("; ");
        Ok(Self { sandboxed: field_value([&line, SANDBOX].concat()), passive: field_value(line) })
    }

    #[cfg(feature = "serde")]
    pub(crate) fn directives(&self) -> &str {
        self.passive.to_str().expect("the directives are printable ASCII")
    }
}

/// Whether one of the field's lines is `policy`, or `policy` with a sandbox.
pub(crate) fn is_sent(policy: &HeaderValue, headers: &HeaderMap) -> bool {
    headers.get_all(header::CONTENT_SECURITY_POLICY).iter().any(|line| {
        let rest = line.as_bytes().strip_prefix(policy.as_bytes());
        rest.is_some_and(|rest| rest.is_empty() || rest == SANDBOX.as_bytes())
    })
}
