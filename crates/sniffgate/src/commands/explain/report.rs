//! Lays an explanation out as text for a terminal.

use std::fmt;

use sniffgate_engine::{Context, Named, Outcome};
use sniffgate_policy::{Action, Skipped, Witness};

use super::{Explanation, hex, notes::RELEVANT_FIELDS, table};
use crate::{
    inspect::{
        GuardResult, GuardVerdict, Prediction, RawField, ResponseReader, count,
        style::{DANGER, FAINT, GOOD, NOTABLE, STRONG, paint},
    },
    text::Printable,
};

/// The relevant fields that the guard writes, its annotation aside.
const GUARD_FIELDS: &[&str] = RELEVANT_FIELDS.split_at(4).0;

/// An explanation for people.
pub struct TextReport<'a> {
    pub name: &'a str,
    /// Whether the input had a status line of its own.
    pub has_head: bool,
    pub reader: &'a ResponseReader,
    pub explanation: &'a Explanation,
}

impl fmt::Display for TextReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Explanation { prediction, compare, notes, .. } = self.explanation;
        let mut sections = vec![("Input", self.input())];
        if compare.is_empty() {
            sections.extend([
                ("Label", label(prediction)),
                ("Rules", rules(prediction)),
                ("Bytes", bytes(prediction)),
                ("Result", self.result()),
            ]);
        } else {
            sections.push(("", table::lines(compare, prediction)));
        }
        sections.push(("Guard", self.guard()));
        sections.extend(notes.iter().map(|note| ("Note", vec![paint(NOTABLE, Printable(note))])));

        for (index, (title, lines)) in sections.iter().filter(|(_, lines)| !lines.is_empty()).enumerate() {
            let indent = if title.is_empty() { "" } else { "        " };
            let title = paint(STRONG, format_args!("{title:0$}", indent.len()));
            writeln!(
                f,
                "{}{title}{}",
                if index > 0 { "\n" } else { "" },
                lines.join(&format!("\n{indent}"))
            )?;
        }
        Ok(())
    }
}

impl TextReport<'_> {
    fn input(&self) -> Vec<String> {
        let ResponseReader { response, earlier, .. } = self.reader;
        let mut lines = vec![Printable(self.name).to_string()];
        lines.extend(earlier.iter().map(|earlier| match &earlier.location {
            Some(location) => {
                paint(FAINT, format_args!("{} -> {}", status(earlier.status), Printable(location)))
            }
            None => paint(FAINT, status(earlier.status)),
        }));
        lines.extend(self.has_head.then(|| status(response.status)));
        let shown = response.fields.iter().filter(|field| RELEVANT_FIELDS.iter().any(|name| field.is(name)));
        lines.extend(shown.map(|RawField { name, value }| field(name, value)));
        lines
    }

    fn result(&self) -> Vec<String> {
        let Explanation { prediction, blocking_field, guard, .. } = self.explanation;
        let Prediction { essence, sniffed, scenario, .. } = prediction;
        let mut lines = vec![match (essence, prediction.skipped) {
            (Some(essence), _) if sniffed.as_ref() != Some(essence) => format!(
                "{}, which {} takes from an extension, a multipart body or a rule of its own",
                paint(STRONG, Printable(essence)),
                scenario.profile
            ),
            (Some(essence), _) => {
                format!("{}, by the rule {}", paint(STRONG, Printable(essence)), prediction.rule)
            }
            (None, Some(skipped)) => format!("{}: {}", paint(STRONG, "unknown"), why_skipped(skipped)),
            (None, None) => paint(STRONG, "no type"),
        }];
        if prediction.is_blocked {
            lines.push(paint(
                NOTABLE,
                format_args!("With this label it is blocked as a {}.", scenario.context),
            ));
        }

        let because = match guard.verdict.action {
            Action::Download if guard.is_guarded => {
                Some(", because the guard made it an attachment".to_owned())
            }
            Action::Sandbox | Action::Text if guard.is_guarded && !guard.verdict.is_attachment => {
                Some(", because the guard put it in a sandbox".to_owned())
            }
            _ => blocking_field.map(|name| format!(", because of {name}")),
        };
        let outcome = match prediction.outcome {
            Some(Outcome::Shown) if prediction.runs_script => {
                format!("is shown, and {}", paint(DANGER, "script in it runs"))
            }
            Some(Outcome::Shown) => format!("is shown, and no script runs{}", because.unwrap_or_default()),
            Some(Outcome::Saved) => {
                let because = because.as_deref().unwrap_or(", because its type is not one that is shown");
                format!("{}{because}", paint(NOTABLE, "is downloaded"))
            }
            Some(_) => format!("is neither shown nor downloaded{}", because.unwrap_or_default()),
            None if prediction.runs_script => {
                format!("{}, depending on the bytes", paint(DANGER, "may run script"))
            }
            None => "runs no script, whatever the bytes".to_owned(),
        };
        lines.push(format!("Opened as a page, it {outcome}."));
        lines
    }

    fn guard(&self) -> Vec<String> {
        let guard = &self.explanation.guard;
        let mut lines = vec![format!("{} (action: {})", guard.summary(), guard.verdict.action)];
        let route = self.explanation.route.as_ref().filter(|_| !guard.is_guarded);
        lines.extend(route.map(|name| format!("It has the settings of the route {}.", Printable(name))));
        lines.extend(guard.is_guarded.then(|| already_guarded(guard)));
        lines.extend(why_this_type(&guard.verdict));
        let skipped = match &guard.status {
            _ if !guard.is_guarded => guard.decision.skipped(),
            status => status.as_ref().and_then(|status| Skipped::from_name(status.skipped.as_deref()?)),
        };
        lines.extend(skipped.map(|skipped| format!("It went without the bytes: {}.", why_skipped(skipped))));
        lines.extend(guard.verdict.is_active_download.map(|is_active| why_a_download(is_active).to_owned()));
        if self.explanation.compare.is_empty() && !guard.is_guarded {
            for &name in GUARD_FIELDS {
                lines.extend(guard.headers.get_all(name).iter().map(|value| field(name, value.as_bytes())));
            }
        }
        lines
    }
}

fn already_guarded(guard: &GuardResult) -> String {
    let origin = match guard.status.as_ref().map(|status| &status.supplied) {
        Some(Some(label)) => format!("By its Sniff-Status, the origin's label was {}", Printable(label)),
        Some(None) => "By its Sniff-Status, the origin sent no usable label".to_owned(),
        None => "It has no Sniff-Status, so the origin's label is not known".to_owned(),
    };
    format!("{} {origin}.", paint(NOTABLE, "This response is already guarded."))
}

fn why_this_type(verdict: &GuardVerdict) -> Option<String> {
    let witness = match verdict.witness? {
        Witness::BytesAndName => "bytes and the name",
        witness => witness.name(),
    };
    let rule = verdict.reason.map(|reason| format!(": {reason}")).unwrap_or_default();
    Some(format!("The {witness} chose the type{rule}."))
}

fn why_a_download(is_active: bool) -> &'static str {
    if is_active {
        "It is a download because it could run script. With active = \"sandbox\" it is shown without."
    } else {
        "It is a download because that type is not on the passive list."
    }
}

fn label(prediction: &Prediction) -> Vec<String> {
    let scenario = prediction.scenario;
    let mut label =
        prediction.supplied.as_ref().map_or("none".to_owned(), |label| Printable(label).to_string());
    if let Some(charset) = &prediction.charset {
        label += &format!(", with the charset {}", Printable(charset));
    }
    if prediction.no_sniff {
        label += ", and the no-sniff flag is set";
    }
    let context = match scenario.context {
        Context::Browsing => String::new(),
        context => format!(", in the {context} context"),
    };
    let reader =
        format!("as {} reads it{context}, with a window of {} bytes", scenario.profile, scenario.window);
    vec![label, paint(FAINT, reader)]
}

fn rules(prediction: &Prediction) -> Vec<String> {
    let width = prediction.steps.iter().map(|step| step.rule().name().len()).max().unwrap_or(0);
    let lines = prediction.steps.iter().map(|step| {
        let line = format!("{:width$}  {step}", step.rule().name());
        if step.applied() {
            format!("{}  {line}", paint(GOOD, "yes"))
        } else {
            paint(FAINT, format!("no   {line}"))
        }
    });
    lines.collect()
}

fn bytes(prediction: &Prediction) -> Vec<String> {
    let (marked, caption) = match prediction.deciding_bytes() {
        _ if prediction.bytes.is_empty() => return Vec::new(),
        // Underlining every byte would point at nothing.
        Some(range) if range.len() == prediction.bytes.len() => {
            (0..0, format!("all that was looked at decided: {}", count(range.len(), "byte")))
        }
        Some(range) => {
            let caption = format!("{} at offset {} decided", count(range.len(), "byte"), range.start);
            (range, caption)
        }
        None => (0..0, "none decided".to_owned()),
    };
    hex::view(&prediction.bytes, &marked).into_iter().chain([paint(FAINT, caption)]).collect()
}

fn status(code: u16) -> String {
    let reason = http::StatusCode::from_u16(code).ok().and_then(|status| status.canonical_reason());
    reason.map_or_else(|| code.to_string(), |reason| format!("{code} {reason}"))
}

/// A byte that is not part of any UTF-8 character is shown as `\xNN`.
fn field(name: &str, value: &[u8]) -> String {
    let chunks = value
        .utf8_chunks()
        .map(|chunk| format!("{}{}", Printable(chunk.valid()), chunk.invalid().escape_ascii()));
    format!("{} {}", paint(FAINT, format_args!("{name}:")), chunks.collect::<String>())
}

fn why_skipped(skipped: Skipped) -> &'static str {
    match skipped {
        Skipped::NoBody => "there is no body to look at",
        Skipped::Partial => "this range does not hold enough of the file's start",
        Skipped::Encoding => "the content coding is unknown, stacked or broken",
        _ => "the bytes did not come",
    }
}
