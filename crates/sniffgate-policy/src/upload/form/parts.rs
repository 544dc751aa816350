//! What each part of a form is to a store or a framework, and the check that it gets.

use std::mem;

use super::syntax::{PartHead, malformed};
use crate::{
    header::content_range::Extent,
    types::extension_of,
    upload::{
        file::FileCheck,
        found::{FormPart, FoundFile},
        refusal::{Refusal, RefusalReason},
        rules::{Quota, Rules},
    },
};

/// The longest value of a `Content-Type` or `Content-Encoding` field.
const MAX_VALUE: usize = 1024;
/// How much of a field's name is kept, for messages and handlers.
const MAX_NAME: usize = 256;

/// The checks on a form's parts, one after the other.
#[derive(Debug)]
pub(super) struct Parts {
    /// For all the files together.
    quota: Quota,
    current: Part,
    /// Whether there was a field `key`, which names the object in a form for S3.
    has_key: bool,
    /// S3's `Content-Encoding` field, which the object is stored with.
    coding: Option<Vec<u8>>,
}

#[derive(Debug, Default)]
struct Part {
    file: Option<FileCheck>,
    /// What the store makes of the part's value, and the value so far.
    setting: Option<(Setting, Vec<u8>)>,
    /// Whether it may still be a file input that was left empty: it has no file name and, so far, no bytes.
    may_be_blank: bool,
    is_s3_object: bool,
}

/// A field that S3 stores as one of the object's header fields.
#[derive(Clone, Copy, Debug)]
enum Setting {
    Label,
    Coding,
}

impl Parts {
    pub(super) fn new(rules: &Rules) -> Self {
        Self { quota: rules.quota(), current: Part::default(), has_key: false, coding: None }
    }

    /// Whether the current part is a file without a verdict, or a setting.
    pub(super) fn is_pending(&self) -> bool {
        self.current.setting.is_some() || self.current.file.as_ref().is_some_and(FileCheck::is_pending)
    }

    /// Whether the current part is the one that S3 would store.
    pub(super) fn is_s3_object(&self) -> bool {
        self.current.is_s3_object
    }

    pub(super) fn start(&mut self, rules: &Rules, index: usize, head: &PartHead<'_>) -> Result<(), Refusal> {
        let settings = [("content-type", Setting::Label), ("content-encoding", Setting::Coding)];
        let setting = settings.into_iter().find(|(name, _)| rules.fails_closed() && head.is_named(name));
        if rules.fails_closed() {
            refuse_unseen(head, head.is_file() || setting.is_some())?;
        }
        head.label.map_or(Ok(()), |label| rules.check_label(label))?;

        self.has_key |= head.is_named("key");
        let is_s3_object = self.has_key && head.is_named("file");
        let file = head.is_file().then(|| {
            let name = String::from_utf8_lossy(&head.name[..head.name.len().min(MAX_NAME)]).into_owned();
            let coding = self.coding.as_deref().filter(|_| is_s3_object);
            let extension = head.file_name.and_then(extension_of);
            FileCheck::new(
                rules,
                Extent::Whole,
                coding.into_iter(),
                extension,
                Some(FormPart { index, name }),
            )
        });
        self.current = Part {
            file: file.transpose()?,
            setting: setting.map(|(_, setting)| (setting, Vec::new())),
            // Frameworks skip such an input, but S3 would store an empty object.
            may_be_blank: head.file_name.is_none_or(<[u8]>::is_empty) && !is_s3_object,
            is_s3_object,
        };
        Ok(())
    }

    /// Takes the part's next bytes. Gives its file if they show it to be allowed.
    pub(super) fn feed(&mut self, rules: &Rules, data: &[u8]) -> Result<Option<FoundFile>, Refusal> {
        let part = &mut self.current;
        part.may_be_blank = false;
        let mut fitting = data;
        if let Some((_, value)) = &mut part.setting {
            fitting = &data[..data.len().min(MAX_VALUE - value.len())];
            value.extend_from_slice(fitting);
        }
        let mut found = None;
        if let Some(file) = &mut part.file {
            self.quota.take(fitting, |data| file.feed(rules, data).map(|file| found = file))?;
        }
        if fitting.len() < data.len() {
            return Err(malformed(format_args!(
                "its Content-Type or Content-Encoding field is longer than {MAX_VALUE} bytes"
            )));
        }
        Ok(found)
    }

    /// Says that the part has ended. Gives its file if only that shows it to be allowed.
    pub(super) fn end(&mut self, rules: &Rules) -> Result<Option<FoundFile>, Refusal> {
        let part = mem::take(&mut self.current);
        match part.setting {
            Some((Setting::Label, label)) => rules.check_label(&label)?,
            Some((Setting::Coding, _)) if self.coding.is_some() => {
                return Err(malformed("it has two Content-Encoding fields"));
            }
            Some((Setting::Coding, coding)) => self.coding = Some(coding),
            None => {}
        }
        match part.file {
            Some(mut file) if !part.may_be_blank => file.end(rules),
            _ => Ok(None),
        }
    }
}

/// Refuses a part that would have other bytes, or other labels, stored than those that the check sees.
fn refuse_unseen(head: &PartHead<'_>, is_checked: bool) -> Result<(), Refusal> {
    if is_checked && head.is_encoded {
        let message = "A part of the form cannot be checked: it has a transfer encoding or a content coding.";
        return Err(Refusal::new(RefusalReason::Encoding, message));
    }
    if head.is_named("x-minio-fanout-list") {
        let message = "The copies that x-minio-fanout-list asks for cannot be checked.";
        return Err(Refusal::new(RefusalReason::Copy, message));
    }
    Ok(())
}
