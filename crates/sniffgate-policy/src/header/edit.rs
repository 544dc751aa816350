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
    pub fn apply(self, headers: &mut HeaderMap) {
        match self {
            Self::Set(name, value) => headers.set(name, value),
            Self::Append(name, value) => headers.add(name, value),
            Self::Remove(name) => headers.unset(&name),
        }
    }
}

/// Takes each kind of [`Edit`]: a head makes the change, and a list notes it.
pub(crate) trait Editor {
    fn set(&mut self, name: HeaderName, value: HeaderValue);
    fn add(&mut self, name: HeaderName, value: HeaderValue);
    fn unset(&mut self, name: &HeaderName);

    #[inline(always)]
    fn set_or_unset(&mut self, name: HeaderName, value: Option<HeaderValue>) {
        match value {
            Some(value) => self.set(name, value),
            None => self.unset(&name),
        }
    }
}

impl Editor for HeaderMap {
    #[inline]
    fn set(&mut self, name: HeaderName, value: HeaderValue) {
        self.insert(name, value);
    }

    #[inline]
    fn add(&mut self, name: HeaderName, value: HeaderValue) {
        match self.entry(name) {
            Entry::Vacant(field) => {
                field.insert(value);
            }
            Entry::Occupied(mut field) => {
                if !field.iter().any(|line| *line == value) {
                    field.append(value);
                }
            }
        }
    }

    /// The field is seldom there. Inlined, this compares each name with a constant, and three such
    /// searches of a usual head take 150 instructions where hashing takes 400.
    #[inline(always)]
    fn unset(&mut self, name: &HeaderName) {
        if self.keys().any(|present| present == name) {
            self.remove(name);
        }
    }
}

impl Editor for Vec<Edit> {
    fn set(&mut self, name: HeaderName, value: HeaderValue) {
        self.push(Edit::Set(name, value));
    }

    fn add(&mut self, name: HeaderName, value: HeaderValue) {
        self.push(Edit::Append(name, value));
    }

    fn unset(&mut self, name: &HeaderName) {
        self.push(Edit::Remove(name.clone()));
    }
}
