//! One pass over a response's fields, which finds all that the policy reads of most responses.

use http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use sniffgate_engine::Head;

use super::{caching::is_caching_field, sendfile};

/// A response's head, and which of the rarer fields it has.
///
/// To learn from the map that one field is absent costs as much as to pass three others here.
pub(crate) struct ResponseFields<'a> {
    pub(crate) status: StatusCode,
    pub(crate) all: &'a HeaderMap,
    /// The fields that some profile's sniffing depends on.
    pub(crate) for_sniffing: Head<'a>,
    /// The path or URL of the file that a server in front is to send in this response's place.
    pub(crate) delegated: Option<&'a HeaderValue>,
    pub(crate) has_encoding: bool,
    pub(crate) has_disposition: bool,
    pub(crate) has_link: bool,
    pub(crate) has_vary: bool,
    /// Other than `Cache-Control`.
    pub(crate) has_caching_field: bool,
}

impl<'a> ResponseFields<'a> {
    #[inline]
    pub(crate) fn read(status: StatusCode, headers: &'a HeaderMap) -> Self {
        let mut fields = Self {
            status,
            all: headers,
            for_sniffing: Head::new().with_status(status.as_u16()),
            delegated: None,
            has_encoding: false,
            has_disposition: false,
            has_link: false,
            has_vary: false,
            has_caching_field: false,
        };
        for (name, value) in headers {
            match *name {
                header::CONTENT_TYPE => fields.for_sniffing.push("content-type", value.as_bytes()),
                // Most files come with these, which are told from the rest without comparing any text.
                header::ACCEPT_RANGES
                | header::CACHE_CONTROL
                | header::CONTENT_LENGTH
                | header::DATE
                | header::ETAG
                | header::LAST_MODIFIED
                | header::SERVER => {}
                _ => fields.note_other(name, value),
            }
        }
        fields
    }

    fn note_other(&mut self, name: &HeaderName, value: &'a HeaderValue) {
        match *name {
            header::X_CONTENT_TYPE_OPTIONS | header::CONTENT_ENCODING | header::CONTENT_DISPOSITION => {
                self.for_sniffing.push(name.as_str(), value.as_bytes());
                self.has_encoding |= name == header::CONTENT_ENCODING;
                self.has_disposition |= name == header::CONTENT_DISPOSITION;
            }
            header::LINK => self.has_link = true,
            header::VARY => self.has_vary = true,
            _ if sendfile::names_a_file(name) => self.delegated = self.delegated.or(Some(value)),
            _ => self.has_caching_field |= is_caching_field(name),
        }
    }
}
