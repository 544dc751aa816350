//! `sniffgate explain`: why a browser did that.

mod explanation;
mod hex;
mod report;
mod table;

use std::{
    ffi::OsString,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Context as _;
use clap::builder::{OsStringValueParser, TypedValueParser};
use sniffgate_engine::{Context, Profile, Window};

use self::{explanation::Explanation, report::Report};
use crate::{
    config::one_of,
    inspect::{self, Client, Field, Question, Source, Url},
};

#[derive(clap::Args)]
pub struct Options {
    /// A file, an http:// or https:// URL, or - for standard input
    #[arg(value_name = "FILE|URL|-")]
    input: PathBuf,

    /// Add a field to the response, such as 'Content-Type: text/plain'; it is never sent to a server
    #[arg(short = 'H', long = "header", value_name = "NAME: VALUE")]
    #[arg(value_parser = OsStringValueParser::new().try_map(field))]
    fields: Vec<Field>,

    /// The input is a whole response, as `curl -i` saves it
    #[arg(long)]
    http: bool,

    /// The body's Content-Encoding has been undone already, as by `curl --compressed`
    #[arg(long)]
    decoded: bool,

    /// The URL's path, whose extension Firefox reads; a file's own name does not count
    #[arg(long, value_name = "PATH")]
    path: Option<String>,

    /// Whose sniffing to follow
    #[arg(long, value_name = "NAME", default_value_t, ignore_case = true, value_parser = one_of::<Profile>())]
    profile: Profile,

    /// What the response is fetched for
    #[arg(long, value_name = "NAME", default_value_t, ignore_case = true, value_parser = one_of::<Context>())]
    context: Context,

    /// How many bytes of the body count, up to 8192 [default: the profile's own, and 512 for the guard]
    #[arg(long, value_name = "BYTES")]
    window: Option<Window>,

    /// Show every profile's answer side by side
    #[arg(long)]
    compare: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    client: Client,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let name = options.name();
    let (source, explanation) = options.explain().with_context(|| format!("cannot read {name}"))?;
    if options.json {
        writeln!(io::stdout(), "{}", inspect::json(&explanation)?)?;
    } else {
        let has_head = options.http || options.url().is_some();
        write!(
            anstream::stdout(),
            "{}",
            Report { name: &name, has_head, source: &source, explanation: &explanation }
        )?;
    }
    Ok(())
}

impl Options {
    fn url(&self) -> Option<&str> {
        self.input.to_str().filter(|text| Url::is_meant(text))
    }

    fn is_stdin(&self) -> bool {
        self.input.as_os_str() == "-"
    }

    /// What to call the input.
    fn name(&self) -> String {
        match self.url() {
            Some(url) => Url::redact(url),
            None if self.is_stdin() => "standard input".to_owned(),
            None => self.input.display().to_string(),
        }
    }

    fn open(&self) -> anyhow::Result<Source> {
        if let Some(url) = self.url() {
            return self.client.get(Url::parse(url)?);
        }
        let source = if self.is_stdin() { Source::body(io::stdin()) } else { Source::file(&self.input)? };
        Ok(if self.http { source.into_saved()? } else { source })
    }

    fn explain(&self) -> anyhow::Result<(Source, Explanation)> {
        let mut source = self.open()?;
        source.response.fields.extend_from_slice(&self.fields);
        source.response.is_decoded = self.decoded;
        if let Some(path) = &self.path {
            source.response.path = format!("/{}", path.trim_start_matches('/'));
        }
        let mut explanation = source.read_until(|response| Explanation::of(response, self))?;
        explanation.notes.splice(..0, source.notes.iter().map(|&note| note.to_owned()));
        Ok((source, explanation))
    }

    fn question(&self, profile: Profile) -> Question {
        Question { profile, context: self.context, window: self.window.unwrap_or(profile.window()) }
    }
}

fn field(line: OsString) -> anyhow::Result<Field> {
    Field::parse(line.as_encoded_bytes().trim_ascii_start()).context("expected 'Name: value'")
}
