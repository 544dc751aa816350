//! Which parts of a form are files, and the rule that each is held to.

use percent_encoding::percent_decode;

use super::{
    object::{ObjectFields, Store},
    syntax::{PartHead, malformed},
};
use crate::upload::{
    head::mentions,
    judge::{Claims, FormPart, FoundFile},
    reader::file::{File, FileCheck, NoFileIf},
    refusal::{Refusal, RefusalReason},
    rules::{FileRule, Rules},
};

/// The most bytes in all the parts that are no files, if files have a limit.
pub(super) const MAX_FIELDS: u64 = 16 << 20;
/// How much of a field's name is kept, for messages and handlers.
const MAX_NAME: usize = 256;

/// The checks on a form's parts, one after the other.
#[derive(Debug)]
pub(super) struct Parts {
    current: Part,
    object_fields: ObjectFields,
    /// The bytes in the earlier parts that were no files.
    fields_size: u64,
}

#[derive(Debug, Default)]
struct Part {
    file: Option<FileCheck>,
    field: String,
    size: u64,
    is_object: bool,
}

impl Parts {
    pub(super) fn new(store: Store) -> Self {
        Self { current: Part::default(), object_fields: ObjectFields::new(store), fields_size: 0 }
    }

    /// Whether the current part waits for a verdict.
    pub(super) fn is_pending(&self) -> bool {
        self.current.file.as_ref().is_some_and(FileCheck::is_pending)
    }

    /// Whether the current part is one that an object store would keep.
    pub(super) fn is_object(&self) -> bool {
        self.current.is_object
    }

    pub(super) fn start(&mut self, rules: &Rules, index: usize, head: &PartHead<'_>) -> Result<(), Refusal> {
        if head.label.is_some_and(|label| mentions(label, "boundary")) {
            return Err(malformed("a part has parts of its own"));
        }
        self.object_fields.start_part(head);
        let own_rule = rule_of_field(rules, head)?;
        let claims = Claims::new(&head.file_names, head.label).keeping(head.label);
        let is_file = own_rule.is_some()
            || !head.file_names.is_empty()
            || head.has_hidden_name
            || self.object_fields.is_file(head);
        if !is_file && head.label.is_none() {
            self.current = Part::default();
            return Ok(());
        }

        let rule = own_rule.unwrap_or_else(|| rules.files());
        let field = String::from_utf8_lossy(&head.name[..head.name.len().min(MAX_NAME)]).into_owned();
        rule.check_claims(&claims).map_err(|refusal| refusal.in_field(&field))?;
        if head.is_encoded && rule.allow.is_some() {
            let message =
                "A part of the form cannot be checked: it has a transfer encoding or a content coding.";
            return Err(Refusal::new(RefusalReason::Encoding, message));
        }
        let no_file_if = if !is_file && claims.are_those_of_a_field() {
            NoFileIf::Text
        } else if head.file_names.iter().all(|name| name.is_empty()) {
            NoFileIf::Empty
        } else {
            NoFileIf::Never
        };
        self.object_fields.check_swift_fields(&rule)?;
        let object = if rule.allow.is_some() { self.object_fields.object(head)? } else { None };
        let is_object = object.is_some();
        let file = File {
            part: Some(FormPart { index, field: field.clone() }),
            ..object.unwrap_or(File { claims, no_file_if, ..File::default() })
        };
        self.current = Part { file: Some(FileCheck::new(rules, rule, file)?), field, size: 0, is_object };
        Ok(())
    }

    /// Takes the part's next bytes. Gives its file if they show it to be allowed.
    pub(super) fn feed(&mut self, rules: &Rules, data: &[u8]) -> Result<Option<FoundFile>, Refusal> {
        self.object_fields.feed(data);
        self.current.size += data.len() as u64;
        let found = self.current.file.as_mut().map_or(Ok(None), |file| file.feed(data));
        let found = found.map_err(|refusal| refusal.in_field(&self.current.field))?;
        self.size_of_fields(rules).map(|_| found)
    }

    /// Says that the part has ended. Gives its file if only that shows it to be allowed.
    pub(super) fn end(&mut self, rules: &Rules) -> Result<Option<FoundFile>, Refusal> {
        let found = self.current.file.as_mut().map_or(Ok(None), FileCheck::end);
        let found = found.map_err(|refusal| refusal.in_field(&self.current.field))?;
        self.fields_size = self.size_of_fields(rules)?;
        self.object_fields.check_late_fields(&rules.of_field("file").unwrap_or_else(|| rules.files()))?;
        self.current = Part::default();
        Ok(found)
    }

    /// The bytes in the parts that are no files, the current one included.
    fn size_of_fields(&self, rules: &Rules) -> Result<u64, Refusal> {
        let is_file = self.current.file.as_ref().is_some_and(FileCheck::is_file);
        let size = self.fields_size + if is_file { 0 } else { self.current.size };
        if size > MAX_FIELDS && rules.max_size.is_some() {
            return Err(Refusal::too_large("text in the form's fields", MAX_FIELDS));
        }
        Ok(size)
    }
}

/// The rule that `fields` has for the part. `photos[]` and `photos[3]` belong to `photos`.
///
/// A part that only some frameworks would put in such a field is refused, since either rule could be the wrong one.
fn rule_of_field(rules: &Rules, head: &PartHead<'_>) -> Result<Option<FileRule>, Refusal> {
    if rules.fields.is_empty() {
        return Ok(None);
    }
    let name = String::from_utf8_lossy(head.name);
    let in_list = name
        .strip_suffix(']')
        .and_then(|name| name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('['));
    let rule = rules.of_field(&name).or_else(|| rules.of_field(in_list?));
    let spellings = [Some(&*name), in_list].map(|name| name.map(folded));
    let lookalike =
        rules.fields.keys().find(|field| rule.is_none() && spellings.contains(&Some(folded(field))));
    match lookalike {
        _ if head.is_name_unclear => Err(malformed("a part's head could be read as that of another field")),
        Some(field) => Err(malformed(format_args!("the field {field:?} must be spelt just so"))),
        None => Ok(rule),
    }
}

/// A field's name as the most lenient framework reads it. ASP.NET ignores case, Django trims and unquotes, and PHP replaces dots.
fn folded(name: &str) -> String {
    let name = percent_decode(name.as_bytes()).decode_utf8_lossy().to_lowercase().replace('\\', "");
    name.trim().trim_matches(['[', ']', '<', '>']).replace(['.', ' ', '['], "_")
}
