//! One change to a head: setting, appending or removing a field. Envoy and Fetch offer just these three.

use http::{HeaderMap, HeaderName, HeaderValue, header::Entry};

/// One change to the fields of a request or a response.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Replace every line of this name with one line.
    Set(HeaderName, HeaderValue),
    /// Add a line, and keep those that the field has. It may be left out if the very same line is there.
    Append(HeaderName, HeaderValue),
    /// Remove every line of this name, if there are any.
    Remove(HeaderName),
}

impl Edit {
    /// Makes the change.
    #[inline]
    pub fn apply(self, headers: &mut HeaderMap) {
        match self {
            Self::Set(name, value) => {
                headers.insert(name, value);
            }
            Self::Append(name, value) => match headers.entry(name) {
                Entry::Vacant(field) => {
                    field.insert(value);
                }
                Entry::Occupied(mut field) => {
                    if !field.iter().any(|line| *line == value) {
                        field.append(value);
                    }
                }
            },
            Self::Remove(name) => {
                headers.remove(name);
            }
        }
    }
}
