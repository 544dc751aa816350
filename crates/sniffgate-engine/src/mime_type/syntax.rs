//! Today's parser: tokens only, and of parameters with one name the first counts.

use alloc::{collections::BTreeSet, vec::Vec};
use core::iter;

use super::{
    InvalidMimeType,
    parameter::{Parameter, Value},
};
use crate::{bytes::slices::split_before, http::field};

/// Splits the input into its essence and its parameters, which are empty or start with `;`.
#[inline(always)]
pub(super) fn split(input: &[u8]) -> Result<(&[u8], &[u8]), InvalidMimeType> {
    let input = field::trim(input);
    let (type_, [b'/', rest @ ..]) = split_token(input) else {
        return Err(InvalidMimeType("it does not start with a token and a slash"));
    };
    if type_.is_empty() {
        return Err(InvalidMimeType("the type is empty"));
    }
    let (subtype, rest) = split_token(rest);
    match field::trim_start(rest) {
        parameters @ ([] | [b';', ..]) if !subtype.is_empty() => {
            Ok((&input[..input.len() - rest.len()], parameters))
        }
        _ => Err(InvalidMimeType("the subtype is not a token")),
    }
}

/// The parameters that are well formed, repeats included.
pub(super) fn parameters(mut input: &[u8]) -> impl Iterator<Item = Parameter<'_>> {
    let all = iter::from_fn(move || {
        let (name, rest) =
            split_before(field::trim_start(input.get(1..)?), |byte| byte == b';' || byte == b'=');
        let (value, unread) = match rest {
            [b'=', b'"', rest @ ..] => {
                let (string, rest) = field::split_quoted(rest);
                (Value::Quoted(string), split_at_semicolon(rest).1)
            }
            [b'=', rest @ ..] => {
                let (bare, rest) = split_at_semicolon(rest);
                (Value::Bare(field::trim_end(bare)), rest)
            }
            _ => (Value::Absent, rest),
        };
        input = unread;
        Some(Parameter { name, value })
    });
    all.filter(|parameter| match parameter.value {
        Value::Absent | Value::Bare([]) => false,
        Value::Bare(value) | Value::Quoted(value) => {
            field::is_token(parameter.name) && value.iter().all(|&byte| field::is_quotable(byte))
        }
    })
}

/// The first parameter of each name, in the order of the input.
pub(super) fn distinct<'a>(parameters: impl Iterator<Item = Parameter<'a>>) -> Vec<Parameter<'a>> {
    let mut names = BTreeSet::new();
    parameters.filter(|parameter| names.insert(super::lower_case(parameter.name))).collect()
}

#[inline]
fn split_token(input: &[u8]) -> (&[u8], &[u8]) {
    split_before(input, |byte| !field::is_token_byte(byte))
}

fn split_at_semicolon(input: &[u8]) -> (&[u8], &[u8]) {
    split_before(input, |byte| byte == b';')
}
