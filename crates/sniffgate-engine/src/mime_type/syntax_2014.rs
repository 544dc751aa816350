//! The parser of 2014: any bytes within a length, and of parameters with one name the last counts.

use alloc::{collections::BTreeMap, vec::Vec};
use core::iter;

use super::{
    InvalidMimeType,
    parameter::{Parameter, Value},
};
use crate::{bytes::slices::split_before, http::field::split_quoted};

/// The parser would take one byte more, and an empty type, but the serializer refuses both.
const LONGEST_NAME: usize = 127;

/// Splits the input into its essence and all that follows it.
pub(super) fn split(input: &[u8]) -> Result<(&[u8], &[u8]), InvalidMimeType> {
    let input = input.trim_ascii_start();
    let (type_, [_, rest @ ..]) = split_before(input, |byte| byte == b'/') else {
        return Err(InvalidMimeType("it has no slash"));
    };
    if type_.is_empty() {
        return Err(InvalidMimeType("the type is empty"));
    }
    let (subtype, rest) = split_word(rest);
    let mut names = [type_, subtype].into_iter().chain(parameters(rest).map(|parameter| parameter.name));
    if names.any(|name| name.len() > LONGEST_NAME) {
        return Err(InvalidMimeType("a name is longer than 127 bytes"));
    }
    Ok((&input[..input.len() - rest.len()], rest))
}

/// The parameters, repeats included. A `;` does not end a name, so only the last can lack a value.
pub(super) fn parameters(mut input: &[u8]) -> impl Iterator<Item = Parameter<'_>> {
    iter::from_fn(move || {
        while *input.first()? != b';' {
            input = split_value(input).1;
        }
        match split_before(input[1..].trim_ascii_start(), |byte| byte == b'=') {
            (name, [_, rest @ ..]) => {
                let (value, unread) = split_value(rest);
                input = unread;
                Some(Parameter { name: name.trim_ascii_end(), value })
            }
            (name, []) => {
                input = &[];
                (!name.is_empty()).then_some(Parameter { name, value: Value::Absent })
            }
        }
    })
}

/// Which of two parameters with one name counts: the later, if it has a value.
pub(super) fn merge<'a>(earlier: Parameter<'a>, later: Parameter<'a>) -> Parameter<'a> {
    if matches!(later.value, Value::Absent) { earlier } else { later }
}

/// One parameter of each name, sorted by name, with one that has no value last.
pub(super) fn distinct<'a>(parameters: impl Iterator<Item = Parameter<'a>>) -> Vec<Parameter<'a>> {
    let mut by_name = BTreeMap::new();
    for parameter in parameters {
        let kept = by_name.entry(super::lower_case(parameter.name)).or_insert(parameter);
        *kept = merge(*kept, parameter);
    }
    let mut sorted: Vec<_> = by_name.into_values().collect();
    sorted.sort_by_key(|parameter| matches!(parameter.value, Value::Absent));
    sorted
}

/// Splits off a quoted string or a word, after any whitespace.
fn split_value(input: &[u8]) -> (Value<'_>, &[u8]) {
    match input.trim_ascii_start() {
        [b'"', rest @ ..] => {
            let (string, rest) = split_quoted(rest);
            (Value::Quoted(string), rest)
        }
        input => {
            let (word, rest) = split_word(input);
            (Value::Bare(word), rest)
        }
    }
}

fn split_word(input: &[u8]) -> (&[u8], &[u8]) {
    split_before(input, |byte| byte == b';' || byte.is_ascii_whitespace())
}
