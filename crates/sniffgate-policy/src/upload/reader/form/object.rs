//! A form for S3, whose part `file` is the object. Fields before it give the object's key, label and coding.
//!
//! S3 and MinIO stop reading at the object. SeaweedFS reads the whole form first, so later fields count there too,
//! it joins the values of several fields named `file`, and it needs no key. Swift's forms have none either: it
//! stores every file, with the label and coding of the fields before it.

use std::{borrow::Cow, collections::BTreeMap};

use memchr::memmem;
use percent_encoding::percent_decode;
use sniffgate_engine::field;

use super::syntax::{PartHead, malformed};
use crate::upload::{
    head::real_codings,
    judge::Claims,
    reader::file::File,
    refusal::{Refusal, RefusalReason},
    rules::FileRule,
};

/// The longest value of one of those fields. It is S3's limit for a key.
const MAX_VALUE: usize = 1024;

/// A store puts the file's name in place of this.
const VARIABLE: &[u8] = b"${filename}";

const KEY: &str = "key";
const LABEL: &str = "content-type";
const CODING: &str = "content-encoding";
const FAN_OUT: &str = "x-minio-fanout-list";

/// The fields that name the signer of a form, in versions 4 and 2 of S3's signatures.
const SIGNERS: [&str; 2] = ["x-amz-credential", "awsaccesskeyid"];

/// Swift takes no file from a form without this field.
const SWIFT_FIELD: &str = "max_file_count";

/// Whether the origin is an object store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::upload) enum Store {
    Yes,
    /// It is said not to be. But a form that a store would take is also read as a store would.
    Perhaps,
    No,
}

#[derive(Debug)]
pub(super) struct ObjectFields {
    store: Store,
    values: BTreeMap<&'static str, Vec<u8>>,
    /// The one that the current part holds.
    current: Option<&'static str>,
    /// Whether one came twice, was too long, had a transfer encoding, or was spelt so that a store may overlook it.
    is_unclear: bool,
    is_signed: bool,
    is_for_swift: bool,
    after_object: Option<AfterObject>,
}

/// What has followed the first part named `file`.
#[derive(Debug, Default)]
struct AfterObject {
    has_label: bool,
    has_key_or_coding: bool,
    /// Whether the current part is a field named `file`.
    is_in_file_field: bool,
    /// Whether such a field had bytes. A file input that was left empty adds nothing to the object.
    has_more_of_file: bool,
}

impl ObjectFields {
    pub(super) fn new(store: Store) -> Self {
        Self {
            store,
            values: BTreeMap::new(),
            current: None,
            is_unclear: false,
            is_signed: false,
            is_for_swift: false,
            after_object: None,
        }
    }

    pub(super) fn start_part(&mut self, head: &PartHead<'_>) {
        if self.store == Store::No {
            return;
        }
        self.current = [KEY, LABEL, CODING, FAN_OUT].into_iter().find(|name| head.is_named(name));
        if let Some(name) = self.current {
            self.is_unclear |= self.values.insert(name, Vec::new()).is_some() || head.is_encoded;
            self.is_unclear |= !head.name.eq_ignore_ascii_case(name.as_bytes());
            // With a file name it is no field to SeaweedFS or Swift.
            self.is_unclear |= name != KEY && !head.file_names.is_empty();
        }
        self.is_for_swift |= head.is_named(SWIFT_FIELD);
        self.is_signed |= SIGNERS.iter().any(|name| head.is_named(name));
        if let Some(after) = &mut self.after_object {
            after.has_label |= self.current == Some(LABEL);
            after.has_key_or_coding |= matches!(self.current, Some(KEY | CODING));
            after.is_in_file_field = head.is_named("file") && !head.has_sure_file_name;
        } else if head.is_named("file") {
            self.after_object = Some(AfterObject::default());
        }
    }

    pub(super) fn feed(&mut self, data: &[u8]) {
        if let Some(after) = &mut self.after_object {
            after.has_more_of_file |= after.is_in_file_field && !data.is_empty();
        }
        if let Some(value) = self.current.and_then(|name| self.values.get_mut(name)) {
            self.is_unclear |= value.len() + data.len() > MAX_VALUE;
            value.extend(data.iter().take(MAX_VALUE - value.len()));
        }
    }

    /// Refuses fields after the object that would make it another than the one which passed the `rule`.
    pub(super) fn check_late_fields(&self, rule: &FileRule) -> Result<(), Refusal> {
        let is_for_store = self.store == Store::Yes || self.is_signed;
        let Some(after) = self.after_object.as_ref().filter(|_| is_for_store) else { return Ok(()) };
        let changes_type = after.has_key_or_coding || (after.has_label && self.is_unclear);
        if after.has_more_of_file || (changes_type && rule.allow.is_some()) {
            let message = r#"A form for a store must give its key, label and coding once, before its one file. For an application, the check needs protocol = "form"."#;
            return Err(Refusal::new(RefusalReason::Protocol, message));
        } else if !self.values.contains_key(KEY) {
            return self.check_without_key(rule);
        }
        let label = self.values.get(LABEL).filter(|_| after.has_label);
        rule.check_claims(&Claims::new(None::<&[u8]>, label))
    }

    /// Refuses fields that Swift would put in place of the label and coding of a file under this `rule`.
    pub(super) fn check_swift_fields(&self, rule: &FileRule) -> Result<(), Refusal> {
        if self.is_for_swift { self.check_without_key(rule) } else { Ok(()) }
    }

    /// Checks the label and coding of a form whose file is not judged as an [`object`](Self::object).
    fn check_without_key(&self, rule: &FileRule) -> Result<(), Refusal> {
        if rule.allow.is_none() {
            return Ok(());
        } else if self.is_unclear {
            return Err(unclear());
        } else if !self.codings().is_empty() {
            let message = "The Content-Encoding field of a form without a key cannot be checked.";
            return Err(Refusal::new(RefusalReason::Encoding, message));
        }
        // Swift strips these from the end of a value.
        let label = self.values.get(LABEL).map(|label| String::from_utf8_lossy(label));
        let label = label.as_ref().map(|label| label.trim_end_matches(['\r', '\n', '-']));
        rule.check_claims(&Claims::new(None::<&[u8]>, label))
    }

    fn codings(&self) -> Vec<Vec<u8>> {
        real_codings(self.values.get(CODING).into_iter().flat_map(|value| field::codings(value)))
    }

    /// Whether the part is a file to a store, with or without a name and a label.
    pub(super) fn is_file(&self, head: &PartHead<'_>) -> bool {
        head.is_named("file") && (self.store == Store::Yes || self.values.contains_key(KEY))
    }

    /// The object that a store makes of the part, if any.
    pub(super) fn object(&self, head: &PartHead<'_>) -> Result<Option<File>, Refusal> {
        let Some(key) = self.values.get(KEY).map(Vec::as_slice).filter(|_| head.is_named("file")) else {
            return Ok(None);
        };
        if self.values.contains_key(FAN_OUT) {
            let message = "The copies that x-minio-fanout-list asks for cannot be checked.";
            return Err(Refusal::new(RefusalReason::Copy, message));
        } else if self.is_unclear {
            return Err(unclear());
        }
        let codings = self.codings();
        if self.store == Store::Perhaps && !codings.is_empty() {
            // An application would keep the bytes as they are, without the field that explains them.
            let message = r#"A form with a Content-Encoding field is for an object store. The check needs protocol = "s3"."#;
            return Err(Refusal::new(RefusalReason::Protocol, message));
        }
        let file_names = spellings(&head.file_names);
        let label = self.values.get(LABEL).map(Vec::as_slice).filter(|label| !label.trim_ascii().is_empty());
        let mut labels = label.map(|label| filled_in(label, &file_names)).transpose()?.unwrap_or_default();
        // A store ignores the part's own label, but an application does not.
        labels.extend(head.label.filter(|_| label.is_none()).map(<[u8]>::to_vec));

        let mut claims = Claims::new(&head.file_names, labels).keeping(label);
        filled_in(key, &file_names)?.iter().for_each(|key| claims.add_key(key, label.is_some()));
        Ok(Some(File { claims, codings, ..File::default() }))
    }
}

fn unclear() -> Refusal {
    malformed(format_args!(
        "its key, Content-Type and Content-Encoding fields may each stand once, spelt just so, with up to {MAX_VALUE} plain bytes, and the last two with no file name"
    ))
}

/// What stores may make of a file's names: with or without escapes, and with or without folders.
fn spellings(names: &[Cow<'_, [u8]>]) -> Vec<Vec<u8>> {
    let mut spellings = Vec::from_iter(names.is_empty().then(Vec::new));
    for name in names {
        let unescaped = name.iter().copied().filter(|&byte| byte != b'\\').collect();
        for spelling in [name.to_vec(), percent_decode(name).collect(), unescaped] {
            spellings.extend(
                spelling
                    .rsplit(|byte| b"/\\".contains(byte))
                    .find(|base| !base.is_empty())
                    .map(<[u8]>::to_vec),
            );
            spellings.push(spelling);
        }
    }
    spellings.sort_unstable();
    spellings.dedup();
    spellings
}

/// A field's value with each of the file's names in place of the variable.
fn filled_in(value: &[u8], file_names: &[Vec<u8>]) -> Result<Vec<Vec<u8>>, Refusal> {
    let Some(at) = memmem::find(value, VARIABLE) else { return Ok(vec![value.to_vec()]) };
    let (before, after) = (&value[..at], &value[at + VARIABLE.len()..]);
    if memmem::find(after, VARIABLE).is_some() {
        return Err(malformed("${filename} may stand once in a field"));
    }
    Ok(file_names.iter().map(|name| [before, name, after].concat()).collect())
}
