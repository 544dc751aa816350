//! The keys of a profile in `~/.aws`, read as AWS's command line reads them.
//!
//! reqsign's reader takes a file that it cannot decode, or names in capitals, for no profile at all. The chain
//! would then go on to another identity.

use std::{collections::HashMap, path::Path};

use anyhow::{Context as _, bail, ensure};
use configparser::ini::Ini;
use reqsign_core::Context;

use crate::{
    s3::credentials::{Credentials, as_a_shell_reads},
    text,
};

/// With one of these, a profile's own keys are not those to sign with.
const INDIRECT_KEYS: [&str; 5] =
    ["role_arn", "sso_session", "sso_start_url", "credential_process", "login_session"];

/// Each file's variable and default, in the order in which their keys count.
const FILES: [(&str, &str); 2] =
    [("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"), ("AWS_CONFIG_FILE", "~/.aws/config")];

/// A profile's values in one file, by their names in lower case.
type Section = HashMap<String, String>;

/// `None` if the profile has no keys, and leaves them to a later source.
pub async fn look_up(context: &Context) -> anyhow::Result<Option<Credentials>> {
    let name = context.env_var("AWS_PROFILE").unwrap_or_else(|| "default".to_owned());
    let mut sections = Vec::new();
    for (variable, default) in FILES {
        let path = context.env_var(variable).unwrap_or_else(|| default.to_owned());
        let Some(path) = context.expand_home_dir(&path) else { continue };
        match context.file_read_as_string(&path).await {
            Ok(text) => sections.extend(sections_of(&name, &text).context(path)?),
            Err(_) if holds_nothing(Path::new(&path)) => {}
            Err(error) => bail!("{error}"),
        }
    }
    // A slip in the name must not lead on to another identity.
    ensure!(name == "default" || !sections.is_empty(), "AWS_PROFILE names [{name}], which is missing");
    if let Some(key) =
        INDIRECT_KEYS.iter().find(|&&key| sections.iter().any(|values| values.contains_key(key)))
    {
        bail!(
            "[{name}] has `{key}`, and only a profile's own keys can be used; \
             `aws configure export-credentials --format env` gives variables for it"
        );
    }
    // The token of one file does not belong to the keys of the other.
    let keys_of = |values: &Section| Credentials::from_values(|key| values.get(&key.to_lowercase()).cloned());
    sections.iter().find_map(|values| keys_of(values).transpose()).transpose()
}

/// A service's `HOME` is often missing or another user's, and `/dev/null` is the usual way to name no file.
fn holds_nothing(path: &Path) -> bool {
    !path.is_file() || text::read(path).is_ok_and(|text| text.trim().is_empty())
}

/// What stands under `[profile NAME]`, and then what stands under `[NAME]`.
fn sections_of(name: &str, text: &str) -> anyhow::Result<Vec<Section>> {
    let mut reader = Ini::new_cs();
    // A secret may hold `#` and `;`.
    reader.set_inline_comment_symbols(Some(&[]));
    let lines: Vec<_> = text.lines().map(without_remark_on_title).collect();
    let mut sections = reader.read(lines.join("\n")).map_err(anyhow::Error::msg)?;
    // `aws configure` puts a name that holds a space in single quotes.
    let prefixed = ["", "'", "\""].map(|quote| format!("profile {quote}{name}{quote}"));
    let titles = prefixed.iter().map(String::as_str).chain([name]);
    let entry = |(key, value): (String, Option<String>)| {
        Some((key.to_lowercase(), as_a_shell_reads(&value?).to_owned()))
    };
    let found = titles.filter_map(|title| sections.remove(title));
    Ok(found.map(|values| values.into_iter().filter_map(entry).collect()).collect())
}

/// The reader would end the title of `[default] ; see [dev]` at the last bracket.
fn without_remark_on_title(line: &str) -> &str {
    let is_title = line.trim_start().starts_with('[');
    let mut ends = line.match_indices(']').map(|(at, _)| line.split_at(at + 1));
    let remarked = ends.find(|(_, rest)| is_title && rest.trim_start().starts_with(['#', ';']));
    remarked.map_or(line, |(title, _)| title)
}
