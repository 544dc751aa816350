//! Reads a file of keys: an INI file as AWS's are, or a shell's list of variables.

use std::collections::HashMap;

use configparser::ini::Ini;

/// The values under one title, by their names in lower case.
pub type Section = HashMap<String, String>;

/// The sections by their titles. What stands above the first title is under `default`.
pub fn sections(text: &str) -> anyhow::Result<HashMap<String, Section>> {
    let mut reader = Ini::new_cs();
    // A secret may hold `#` and `;`.
    reader.set_inline_comment_symbols(Some(&[]));
    let lines: Vec<_> = text.lines().map(tidy).collect();
    let sections = reader.read(lines.join("\n")).map_err(anyhow::Error::msg)?;
    let entry = |(name, value): (String, Option<String>)| Some((name, plain_value(&value?).to_owned()));
    let section = |values: HashMap<_, _>| values.into_iter().filter_map(entry).collect();
    Ok(sections.into_iter().map(|(title, values)| (title, section(values))).collect())
}

fn tidy(line: &str) -> String {
    // Files that were joined keep their BOMs.
    let line = line.trim_start_matches('\u{FEFF}').trim_start();
    // The reader would end the title of `[default] ; see [dev]` at the last bracket.
    let title = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    title.map_or_else(|| tidy_setting(line), |(title, _)| tidy_title(title))
}

/// Spells each name in one way, so that the last line to set it counts.
fn tidy_setting(line: &str) -> String {
    let line = line.strip_prefix("export ").unwrap_or(line);
    let (name, rest) = line.split_at(line.find(['=', ':']).unwrap_or(0));
    name.to_lowercase() + rest
}

/// Spells each title in one way, since a profile that is missed lets the chain go on to another identity.
fn tidy_title(title: &str) -> String {
    match title.trim().split_once(char::is_whitespace) {
        // `aws configure` puts a name that holds a space in quotes.
        Some(("profile", name)) => format!("[profile {}]", name.trim_start().trim_matches(['"', '\''])),
        _ => format!("[{title}]"),
    }
}

/// A value without its quotes, or a comment after it. Outside quotes a `;` starts none, as AWS's tools have it.
fn plain_value(value: &str) -> &str {
    // The reader has taken the blank from `TOKEN= # none`.
    if value.starts_with("# ") {
        return "";
    }
    let in_quotes = |quote: char| {
        let rest = value.strip_prefix(quote)?;
        let is_last = |&(at, _): &(usize, _)| at + 1 == rest.len() || is_comment(&rest[at + 1..]);
        rest.match_indices(quote).find(is_last).map(|(end, _)| &rest[..end])
    };
    ['"', '\''].into_iter().find_map(in_quotes).unwrap_or_else(|| {
        let mut before_marks = value.match_indices('#').map(|(at, _)| &value[..at]);
        before_marks.find(|before| before.ends_with(char::is_whitespace)).map_or(value, str::trim_end)
    })
}

/// A comment needs a blank before it.
fn is_comment(text: &str) -> bool {
    text.starts_with(char::is_whitespace) && text.trim_start().starts_with(['#', ';'])
}
