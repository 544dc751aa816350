//! The values of `Content-Security-Policy` that the guard sends.

use http::{HeaderMap, HeaderValue, header};

use super::syntax::field_value;

/// Stops script in every measured browser, and still lets pictures, sound, video and PDF open in a tab.
///
/// It is a macro so that `concat!` can fill it in.
macro_rules! default_directives {
    ($pictures:literal $(, $more:literal)?) => {
        concat!(
            "default-src 'none'; img-src ",
            $pictures,
            "; font-src data:; media-src 'self'; style-src 'unsafe-inline'; form-action 'none'",
            $($more)?
        )
    };
}

const DEFAULT: &str = default_directives!("'self' data:");
const DEFAULT_FOR_PAGES: &str = default_directives!("data:", "; sandbox");
const SANDBOX: &str = "; sandbox";

/// One list of directives, in the forms in which it is sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SecurityPolicy {
    pub(crate) passive: HeaderValue,
    pub(crate) sandboxed: HeaderValue,
    /// For HTML and XML that is shown. By default it allows no picture from the network: an `<img>` could make
    /// a visitor send any GET to the site.
    pub(crate) page: HeaderValue,
}

impl Default for SecurityPolicy {
    fn default() -> Self {
        Self {
            passive: HeaderValue::from_static(DEFAULT),
            sandboxed: HeaderValue::from_static(default_directives!("'self' data:", "; sandbox")),
            page: HeaderValue::from_static(DEFAULT_FOR_PAGES),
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
        // Settings that were written out and are read again must be the same settings.
        if line == DEFAULT {
            return Ok(Self::default());
        }
        let sandboxed = field_value([&line, SANDBOX].concat());
        Ok(Self { passive: field_value(line), page: sandboxed.clone(), sandboxed })
    }

    #[cfg(feature = "serde")]
    pub(crate) fn directives(&self) -> &str {
        self.passive.to_str().expect("the directives are printable ASCII")
    }
}

/// Whether one of the field's lines is `policy`, or a stricter form of it.
pub(crate) fn is_sent(policy: &HeaderValue, headers: &HeaderMap) -> bool {
    let adds_at_most_the_sandbox = |longer: &[u8], shorter: &[u8]| {
        longer.strip_prefix(shorter).is_some_and(|rest| rest.is_empty() || rest == SANDBOX.as_bytes())
    };
    headers.get_all(header::CONTENT_SECURITY_POLICY).iter().any(|line| {
        adds_at_most_the_sandbox(line.as_bytes(), policy.as_bytes())
            || (line == DEFAULT_FOR_PAGES && adds_at_most_the_sandbox(policy.as_bytes(), DEFAULT.as_bytes()))
    })
}
