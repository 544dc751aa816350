//! The keys of a profile in `~/.aws`, read as AWS's command line reads them.
//!
//! reqsign's reader takes a file that it cannot decode, or names in capitals, for no profile at all. The chain
//! would then go on to another identity.

use std::path::Path;

use anyhow::{Context as _, bail, ensure};
use reqsign_core::Context;

use crate::{
    s3::{credentials::Credentials, ini},
    text,
};

/// With one of these, a profile's own keys are not those to sign with.
const INDIRECT_KEYS: [&str; 5] =
    ["role_arn", "sso_session", "sso_start_url", "credential_process", "login_session"];

/// Each file's variable and default, in the order in which their keys count.
const FILES: [(&str, &str); 2] =
    [("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"), ("AWS_CONFIG_FILE", "~/.aws/config")];

/// `None` if the profile has no keys, and leaves them to a later source.
pub async fn look_up(context: &Context) -> anyhow::Result<Option<Credentials>> {
    let name = context.env_var("AWS_PROFILE").unwrap_or_else(|| "default".to_owned());
    let titles = [format!("profile {name}"), name.clone()];
    let mut sections = Vec::new();
    for (variable, default) in FILES {
        let path = context.env_var(variable).unwrap_or_else(|| default.to_owned());
        let Some(path) = context.expand_home_dir(&path) else { continue };
        match context.file_read_as_string(&path).await {
            Ok(text) => {
                let mut all = ini::sections(&text).context(path)?;
                sections.extend(titles.iter().filter_map(|title| all.remove(title)));
            }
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
    sections.iter().find_map(|values| Credentials::from_section(values).transpose()).transpose()
}

/// A service's `HOME` is often missing or another user's, and `/dev/null` is the usual way to name no file.
fn holds_nothing(path: &Path) -> bool {
    !path.is_file() || text::read(path).is_ok_and(|text| text.trim().is_empty())
}
