//! One pass over a response's fields, which finds all that the policy reads of most responses.

use http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use sniffgate_engine::Head;

use super::{caching::is_caching_field, sendfile};

/// A response's head, and which of the rarer fields it has.
///
/// To learn from the map that one field is absent costs as much as to pass five others here.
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
    has_caching_field: bool,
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
        headers.iter().for_each(|(name, value)| fields.note(name, value));
        fields
    }

    #[inline]
    fn note(&mut self, name: &HeaderName, value: &'a HeaderValue) {
        let mut show_engine = |name| self.for_sniffing.push(name, value.as_bytes());
        match *name {
            header::CONTENT_TYPE => show_engine("content-type"),
            header::X_CONTENT_TYPE_OPTIONS => show_engine("x-content-type-options"),
            header::CONTENT_ENCODING => {
                show_engine("content-encoding");
                self.has_encoding = true;
            }
            header::CONTENT_DISPOSITION => {
                show_engine("content-disposition");
                self.has_disposition = true;
            }
            header::LINK => self.has_link = true,
            header::VARY => self.has_vary = true,
            // Most files come with these, which need not be compared as text.
            header::ACCEPT_RANGES
            | header::CACHE_CONTROL
            | header::CONTENT_LENGTH
            | header::DATE
            | header::ETAG
            | header::LAST_MODIFIED
            | header::SERVER => {}
            _ if sendfile::names_a_file(name) => self.delegated = self.delegated.or(Some(value)),
            _ => self.has_caching_field |= is_caching_field(name),
        }
    }

    /// The fields that a cache would obey in the place of `Cache-Control`.
    pub(crate) fn caching_fields(&self) -> Vec<HeaderName> {
        if !self.has_caching_field {
            return Vec::new();
        }
        let names = self.all.keys().filter(|name| *name != header::CACHE_CONTROL && is_caching_field(name));
        names.cloned().collect()
    }
}
