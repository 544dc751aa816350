//! `sniffgate explain`: tells what a browser and the guard do with one response, and why.

mod explanation;
mod hex;
mod notes;
mod report;
mod table;
#[cfg(test)]
mod tests;

use std::{
    ffi::OsString,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context as _;
use clap::builder::{OsStringValueParser, TypedValueParser};
use sniffgate_engine::{Context, Profile, Window};

use self::{explanation::Explanation, report::TextReport};
use crate::{
    config::one_of,
    inspect::{self, Fetcher, Guard, GuardArgs, Guards, RawField, ResponseReader, Scenario, runtime, url},
};

/// The flags of `explain`.
#[derive(clap::Args)]
#[command(after_long_help = include_str!("help.txt"))]
pub struct ExplainArgs {
    /// A file, an http:// or https:// URL, or - for standard input
    #[arg(value_name = "FILE|URL|-")]
    input: PathBuf,

    /// Add a field to the response, such as 'Content-Type: text/plain'; it is never sent to a server
    #[arg(short = 'H', long = "header", value_name = "NAME: VALUE")]
    #[arg(value_parser = OsStringValueParser::new().try_map(parse_field))]
    fields: Vec<RawField>,

    /// The input is a whole response, as `curl -i` saves it
    #[arg(long)]
    http: bool,

    /// The body's Content-Encoding has been undone already, as by `curl --compressed`
    #[arg(long)]
    decoded: bool,

    /// The URL's path, whose extension the guard and Firefox read; a local file's own name does not count
    #[arg(long, value_name = "PATH")]
    path: Option<String>,

    /// Whose sniffing to follow [default: whatwg, or the route's]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = one_of::<Profile>())]
    profile: Option<Profile>,

    /// What the response is fetched for
    #[arg(long, value_name = "NAME", default_value_t, ignore_case = true, value_parser = one_of::<Context>())]
    context: Context,

    /// How many bytes of the body count, up to 8192 [default: the profile's own, and for the guard 512 or the route's]
    #[arg(long, value_name = "BYTES")]
    window: Option<Window>,

    /// Show every profile's answer side by side
    #[arg(long)]
    compare: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    guards: GuardArgs,

    #[command(flatten)]
    fetcher: Fetcher,
}

pub fn run(args: &ExplainArgs) -> anyhow::Result<()> {
    let name = args.name();
    let guards = args.guards.load(args.url().is_some())?;
    let (reader, explanation) =
        runtime::block_on(args.explain(&guards)).with_context(|| format!("cannot read {name}"))?;
    if args.json {
        writeln!(io::stdout(), "{}", inspect::json(&explanation.to_json())?)?;
    } else {
        let has_head = args.http || args.url().is_some();
        write!(
            anstream::stdout(),
            "{}",
            TextReport { name: &name, has_head, reader: &reader, explanation: &explanation }
        )?;
    }
    Ok(())
}

impl ExplainArgs {
    fn url(&self) -> Option<&str> {
        self.input.to_str().filter(|text| url::looks_like_url(text))
    }

    fn is_stdin(&self) -> bool {
        self.input.as_os_str() == "-"
    }

    fn file(&self) -> Option<&Path> {
        (self.url().is_none() && !self.is_stdin()).then_some(&self.input)
    }

    /// What to call the input.
    fn name(&self) -> String {
        match self.url() {
            Some(url) => inspect::redact(url),
            None if self.is_stdin() => "standard input".to_owned(),
            None => self.input.display().to_string(),
        }
    }

    async fn open(&self) -> anyhow::Result<ResponseReader> {
        if let Some(text) = self.url() {
            return self.fetcher.get(url::parse(text)?).await;
        }
        let reader = if self.is_stdin() {
            ResponseReader::body(tokio::io::stdin())
        } else {
            ResponseReader::file(&self.input)?
        };
        Ok(if self.http { reader.into_saved().await? } else { reader })
    }

    async fn explain(&self, guards: &Guards) -> anyhow::Result<(ResponseReader, Explanation)> {
        let mut reader = self.open().await?;
        reader.response.fields.extend_from_slice(&self.fields);
        reader.response.is_decoded = self.decoded;
        if let Some(path) = &self.path {
            reader.response.path = format!("/{}", path.trim_start_matches('/'));
        }
        let guard =
            self.lay_over(guards.choose(reader.host.as_deref(), reader.response.path_without_query())?);
        let mut explanation = reader.read_until(|response| Explanation::of(response, self, &guard)).await?;
        explanation.notes.splice(..0, reader.notes.iter().map(|&note| note.to_owned()));
        Ok((reader, explanation))
    }

    /// The `guard`, with the flags laid over its settings.
    fn lay_over(&self, guard: Guard) -> Guard {
        let profile = self.profile.unwrap_or(guard.policy.profile());
        let window = self.window.unwrap_or(guard.policy.window());
        Guard { policy: guard.policy.to_builder().profile(profile).window(window).build(), ..guard }
    }

    fn scenario(&self, profile: Profile) -> Scenario {
        Scenario { profile, context: self.context, window: self.window.unwrap_or(profile.window()) }
    }
}

fn parse_field(line: OsString) -> anyhow::Result<RawField> {
    RawField::parse(line.as_encoded_bytes().trim_ascii_start()).context("expected 'Name: value'")
}
