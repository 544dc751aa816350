//! Amazon's three services that hand out credentials, played on loopback.

use std::{
    collections::HashMap,
    path::PathBuf,
    process::Command,
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

use serde_json::json;
use tempfile::TempDir;

use super::{Message, Origin, Wire, sniffgate};

/// The only token that the container endpoint and STS take, and the only role that STS gives.
pub const TOKEN: &str = "hunter2.to+ken";
pub const ROLE: &str = "arn:aws:iam::123456789012:role/files";

const SESSION: &str = "hunter2-session";

#[derive(Clone)]
pub enum Answer {
    /// The key's id, its secret and its session token, and when they expire.
    Keys([String; 3], SystemTime),
    Other(u16, String),
    Silence,
}

impl Answer {
    pub fn keys(id: &str, seconds: u64) -> Self {
        let keys = [id.to_owned(), "hunter2".to_owned(), format!("hunter2/{id}")];
        Self::Keys(keys, SystemTime::now() + Duration::from_secs(seconds))
    }
}

pub struct Aws {
    pub server: Origin,
    answer: Arc<Mutex<Answer>>,
    home: TempDir,
}

impl Aws {
    pub fn answering(answer: Answer) -> Self {
        let answer = Arc::new(Mutex::new(answer));
        let current = Arc::clone(&answer);
        let server = Origin::serving(move |request, wire| {
            let answer = current.lock().unwrap().clone();
            answer.send(request, wire);
        });
        Self { server, answer, home: tempfile::tempdir().unwrap() }
    }

    pub fn answer(&self, answer: Answer) {
        *self.answer.lock().unwrap() = answer;
    }

    /// The program, with an empty home and this server in place of each default one. Every test of the chain
    /// starts here, so that none can reach the real ones. With nothing more, it finds the instance role.
    pub fn sniffgate(&self) -> Command {
        let (mut command, url) = (sniffgate(), format!("http://{}/", self.server.address));
        command.env("HOME", self.home.path());
        command.envs([("AWS_ENDPOINT_URL_STS", &url), ("AWS_EC2_METADATA_SERVICE_ENDPOINT", &url)]);
        command
    }

    /// Writes a file in that home.
    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.home.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        path
    }

    /// As EKS sets a pod up for a service account's role.
    pub fn with_web_identity(&self) -> Command {
        let mut command = self.sniffgate();
        command.env("AWS_ROLE_ARN", ROLE).env("AWS_WEB_IDENTITY_TOKEN_FILE", self.write("token", TOKEN));
        command
    }

    /// As EKS Pod Identity sets a pod up.
    pub fn in_a_container(&self) -> Command {
        let mut command = self.sniffgate();
        command
            .env(
                "AWS_CONTAINER_CREDENTIALS_FULL_URI",
                format!("http://{}/v1/credentials", self.server.address),
            )
            .env("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", self.write("token", TOKEN));
        command
    }
}

impl Answer {
    pub fn send(self, request: &Message, wire: &mut Wire) {
        let ([id, secret, token], expires) = match self {
            Self::Keys(keys, expires) => (keys, humantime::format_rfc3339_seconds(expires).to_string()),
            Self::Other(status, body) => return wire.reply(status, &[], body),
            Self::Silence => return,
        };
        let mut keys =
            json!({ "AccessKeyId": id, "SecretAccessKey": secret, "Token": token, "Expiration": expires });
        let form: HashMap<_, _> = form_urlencoded::parse(&request.body).collect();
        let form = |name| form.get(name).map_or("", |value| value);
        let has_session = request.get("x-aws-ec2-metadata-token") == SESSION;
        let (status, body) = match request.line.trim_end_matches(" HTTP/1.1") {
            "PUT /latest/api/token" if !request.get("x-aws-ec2-metadata-token-ttl-seconds").is_empty() => {
                (200, SESSION.to_owned())
            }
            "GET /latest/meta-data/iam/security-credentials/" if has_session => (200, "files".to_owned()),
            "GET /latest/meta-data/iam/security-credentials/files" if has_session => {
                keys["Code"] = "Success".into();
                (200, keys.to_string())
            }
            "GET /v1/credentials" if request.get("authorization") == TOKEN => (200, keys.to_string()),
            "POST /"
                if ["Action", "Version", "RoleArn", "RoleSessionName", "WebIdentityToken"].map(form)
                    == ["AssumeRoleWithWebIdentity", "2011-06-15", ROLE, "sniffgate", TOKEN] =>
            {
                let document = format!(
                    "<AssumeRoleWithWebIdentityResponse xmlns=\"https://sts.amazonaws.com/doc/2011-06-15/\">\
                     <AssumeRoleWithWebIdentityResult><Audience>sts</Audience><Credentials>\
                     <SessionToken>{token}</SessionToken><SecretAccessKey>{secret}</SecretAccessKey>\
                     <Expiration>{expires}</Expiration><AccessKeyId>{id}</AccessKeyId></Credentials>\
                     </AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>"
                );
                (200, document)
            }
            _ => (401, format!("{request:?}")),
        };
        wire.reply(status, &[], body);
    }
}
