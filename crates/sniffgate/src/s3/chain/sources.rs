//! The chain's sources after the variables, in their order. reqsign speaks their protocols.
//!
//! Its own chain goes on to the next source after an error, and keeps the cause to itself. A pod would then act
//! as its node whenever STS is down. Here the first source that is set up decides, and stays the only one.

use std::{
    error::Error as _,
    iter,
    net::IpAddr,
    sync::Arc,
    time::{Duration, SystemTime},
};

use anyhow::{Context as _, anyhow, bail, ensure};
use http::Uri;
use reqsign_aws_core::{
    AssumeRoleWithWebIdentityCredentialProvider, Credential, ECSCredentialProvider, IMDSv2CredentialProvider,
};
use reqsign_core::{Context, ProvideCredential};

use super::{profile, system};
use crate::s3::credentials::Credentials;

/// Where the agents of ECS and EKS listen.
const CONTAINER_AGENTS: [&str; 3] = ["169.254.170.2", "169.254.170.23", "[fd00:ec2::23]"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Profile,
    WebIdentity,
    Container,
    InstanceRole,
}

#[derive(PartialEq, Eq)]
pub struct Found {
    pub source: Source,
    pub credentials: Arc<Credentials>,
    pub expires: Option<SystemTime>,
}

impl Found {
    /// `None` if they do not expire.
    pub fn time_left(&self) -> Option<Duration> {
        Some(self.expires?.duration_since(SystemTime::now()).unwrap_or_default())
    }

    /// Whether they are worth signing with. While EC2 cannot renew an instance role's keys, it goes on handing out
    /// the expired ones, and Amazon's services go on taking them.
    pub fn may_hold(&self) -> bool {
        self.source == Source::InstanceRole || self.time_left() != Some(Duration::ZERO)
    }
}

pub struct Sources {
    context: Context,
    /// All, until one has given credentials.
    candidates: Vec<Source>,
}

impl Sources {
    pub fn new() -> Self {
        let candidates = vec![Source::Profile, Source::WebIdentity, Source::Container, Source::InstanceRole];
        Self { context: system::context(), candidates }
    }

    pub async fn look_up(&mut self) -> anyhow::Result<Found> {
        for &source in &self.candidates {
            // Whoever meant to set up another source needs to hear that it was not seen.
            let is_last_resort = source == Source::InstanceRole && self.candidates.len() > 1;
            let name =
                if is_last_resort { "instance role, since no other source is set" } else { source.name() };
            if let Some(found) = source.look_up(&self.context).await.context(name)? {
                self.candidates = vec![source];
                return Ok(found);
            }
        }
        match self.candidates[..] {
            [only] => bail!("the {} has none any more", only.name()),
            _ => bail!(
                "no AWS_ACCESS_KEY_ID, profile, web identity or container endpoint is set, and \
                 AWS_EC2_METADATA_DISABLED rules out the instance role"
            ),
        }
    }
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Profile => "profile",
            Self::WebIdentity => "web identity",
            Self::Container => "container endpoint",
            Self::InstanceRole => "instance role",
        }
    }

    /// `None` if this source is not set up.
    async fn look_up(self, context: &Context) -> anyhow::Result<Option<Found>> {
        let answer = match self {
            Self::Profile => {
                let found = |keys| Found { source: self, credentials: Arc::new(keys), expires: None };
                return Ok(profile::look_up(context).await?.map(found));
            }
            Self::WebIdentity => {
                let is_set = |name| context.env_var(name).is_some();
                ensure!(
                    is_set("AWS_ROLE_ARN") || !is_set("AWS_WEB_IDENTITY_TOKEN_FILE"),
                    "AWS_WEB_IDENTITY_TOKEN_FILE is set, but AWS_ROLE_ARN is not"
                );
                AssumeRoleWithWebIdentityCredentialProvider::new().provide_credential(context).await
            }
            Self::Container => {
                ensure!(
                    context.env_var("AWS_CONTAINER_CREDENTIALS_FULL_URI").is_none_or(|url| is_private(&url)),
                    "AWS_CONTAINER_CREDENTIALS_FULL_URI must be an https:// URL, or an http:// one of loopback \
                     or of the agent of ECS or EKS"
                );
                ECSCredentialProvider::new().provide_credential(context).await
            }
            Self::InstanceRole => IMDSv2CredentialProvider::new().provide_credential(context).await,
        };
        answer.map_err(without_quotes)?.map(|answer| self.checked(answer)).transpose()
    }

    fn checked(self, answer: Credential) -> anyhow::Result<Found> {
        let Credential { access_key_id, secret_access_key, session_token, expires_in } = answer;
        let credentials = Credentials::new(Some(access_key_id), Some(secret_access_key), session_token)?;
        let found = Found {
            source: self,
            credentials: Arc::new(credentials.context("its answer holds no keys")?),
            expires: expires_in.map(|time| time.as_system_time()),
        };
        ensure!(found.may_hold(), "its keys have expired, by this machine's clock");
        Ok(found)
    }
}

/// Whether tokens and keys can travel to and from this URL unseen.
fn is_private(url: &str) -> bool {
    let Ok(url) = url.parse::<Uri>() else { return false };
    let host = url.host().unwrap_or_default();
    let is_loopback = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    url.scheme_str() == Some("https")
        || is_loopback
        || host == "localhost"
        || CONTAINER_AGENTS.contains(&host)
}

/// reqsign's words and ours. A parser's are left out, since they may quote the answer and so its keys.
fn without_quotes(error: reqsign_core::Error) -> anyhow::Error {
    let causes =
        iter::successors(Some(&error), |&error| error.source()?.downcast_ref::<reqsign_core::Error>());
    anyhow!(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_container_endpoint_without_tls_must_be_on_this_machine() {
        for (url, expected) in [
            ("http://169.254.170.23/v1/credentials", true),
            ("http://[fd00:ec2::23]/v1/credentials", true),
            ("http://127.0.0.2:1338/", true),
            ("http://[::1]:1338/", true),
            ("http://localhost/", true),
            ("https://keys.test/", true),
            ("http://keys.test/", false),
            ("http://127.0.0.1.keys.test/", false),
            ("http://localhost@keys.test/", false),
            ("/v1/credentials", false),
        ] {
            assert_eq!(is_private(url), expected, "{url}");
        }
    }
}
