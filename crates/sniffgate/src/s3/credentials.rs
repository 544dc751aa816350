//! A store's credentials, from the variables or from a file. No error repeats a value.

use std::env;

use anyhow::{Context, bail, ensure};

use super::ini::{self, Section};
use crate::text;

const KEY_ID: &str = "AWS_ACCESS_KEY_ID";
const SECRET: &str = "AWS_SECRET_ACCESS_KEY";
const TOKEN: &str = "AWS_SESSION_TOKEN";

/// It is neither `Debug` nor `Display`, so that it cannot reach a log.
#[derive(Clone, PartialEq, Eq)]
pub struct Credentials {
    pub(super) key_id: String,
    pub(super) secret: String,
    pub(super) token: Option<String>,
}

impl Credentials {
    /// `None` if neither the key's id nor its secret is set.
    pub fn from_variables() -> anyhow::Result<Option<Self>> {
        Self::from_values(|name| env::var_os(name).map(|value| value.to_string_lossy().into_owned()))
    }

    /// Takes a file's only profile, or else `default`.
    pub(super) fn parse(text: &str) -> anyhow::Result<Self> {
        let mut profiles = ini::sections(text)?;
        profiles.retain(|_, values| !values.is_empty());
        let values = match profiles.len() {
            0 | 1 => profiles.into_values().next().unwrap_or_default(),
            _ => profiles.remove("default").context("it has several profiles, and none is [default]")?,
        };
        Self::from_section(&values)?.with_context(|| format!("it sets neither {KEY_ID} nor {SECRET}"))
    }

    pub(super) fn from_section(values: &Section) -> anyhow::Result<Option<Self>> {
        Self::from_values(|name| values.get(&name.to_lowercase()).cloned())
    }

    /// `value_of` is asked by the variables' names.
    fn from_values(value_of: impl Fn(&str) -> Option<String>) -> anyhow::Result<Option<Self>> {
        Self::new(value_of(KEY_ID), value_of(SECRET), value_of(TOKEN))
    }

    pub(super) fn new(
        key_id: Option<String>,
        secret: Option<String>,
        token: Option<String>,
    ) -> anyhow::Result<Option<Self>> {
        // A secret that was pasted or read from a file often ends in a line break.
        let clean = |name, value: Option<String>| {
            let value = value.unwrap_or_default().trim().to_owned();
            ensure!(!value.contains(text::is_unsafe_to_print), "{name} holds a control character");
            Ok(Some(value).filter(|value| !value.is_empty()))
        };
        match (clean(KEY_ID, key_id)?, clean(SECRET, secret)?) {
            (Some(key_id), Some(secret)) => Ok(Some(Self { key_id, secret, token: clean(TOKEN, token)? })),
            (Some(_), None) => bail!("{KEY_ID} is set, but {SECRET} is not"),
            (None, Some(_)) => bail!("{SECRET} is set, but {KEY_ID} is not"),
            (None, None) => Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_however_it_is_written() {
        for text in [
            "[default]\naws_access_key_id = id\naws_secret_access_key = a#b/c=\n",
            "[other]\naws_access_key_id = no\n; ours\n[ default ]\naws_access_key_id=id\naws_secret_access_key=a#b/c=",
            "[only]\nregion = eu-west-1\naws_access_key_id = id # ours\naws_secret_access_key = a#b/c=",
            "# ours\nAWS_ACCESS_KEY_ID=id\nAWS_SECRET_ACCESS_KEY=a#b/c=\nAWS_SESSION_TOKEN= # none\n",
            "export AWS_ACCESS_KEY_ID=\"id\"\n\n  export AWS_SECRET_ACCESS_KEY='a#b/c='  ",
            "[default] ; see [dev]\naws_access_key_id = id\t# ours\naws_secret_access_key = 'a#b/c=' ; new\n[dev]\na = b",
            "export AWS_ACCESS_KEY_ID=old\naws_secret_access_key=old\nAWS_ACCESS_KEY_ID=id\nAWS_SECRET_ACCESS_KEY: a#b/c=",
            "[default]\n[only]\naws_access_key_id = 'id' # it's ours\naws_secret_access_key = a#b/c=",
            "[other]\na = b\n\u{FEFF}[default]\naws_access_key_id = id\naws_secret_access_key = a#b/c=",
        ] {
            let Credentials { key_id, secret, token } = Credentials::parse(text).unwrap();
            assert_eq!((&*key_id, &*secret, token), ("id", "a#b/c=", None), "{text}");
        }
    }

    #[test]
    fn a_secret_may_hold_the_marks_of_a_comment() {
        for (written, secret) in [
            ("'a #b'", "a #b"),
            ("\"a ;b\" # ours", "a ;b"),
            ("'a'b'", "a'b"),
            ("#a", "#a"),
            ("a ;b", "a ;b"),
        ] {
            let text = format!("{KEY_ID}=id\n{SECRET}={written}");
            assert_eq!(Credentials::parse(&text).unwrap().secret, secret);
        }
    }

    #[test]
    fn an_error_names_the_cause_and_no_value() {
        for (text, cause) in [
            ("", "it sets neither AWS_ACCESS_KEY_ID nor AWS_SECRET_ACCESS_KEY"),
            ("\nid:hunter2", "it sets neither AWS_ACCESS_KEY_ID nor AWS_SECRET_ACCESS_KEY"),
            ("aws_secret_access_key = hunter2", "AWS_SECRET_ACCESS_KEY is set, but AWS_ACCESS_KEY_ID is not"),
            ("aws_access_key_id = hun\x1bter2", "AWS_ACCESS_KEY_ID holds a control character"),
            ("[a]\nx = hunter2\n[b]\nx = hunter2", "it has several profiles, and none is [default]"),
        ] {
            assert_eq!(format!("{:#}", Credentials::parse(text).err().unwrap()), cause);
        }
    }
}
