//! How a handler learns what the check found.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sniffgate_policy::FoundFile;

/// A request extension that lists the files which have passed an [`UploadLayer`](crate::UploadLayer).
///
/// With [`allow`](crate::UploadLayer::allow), a file is listed before the handler can read any of it: a raw
/// body when the handler is called, and a form's file when the handler gets its field. A POST without a
/// body has an empty list, and a GET has no such extension.
///
/// ```
/// use axum::{Extension, body::Bytes};
/// use tower_sniffgate::FoundFiles;
///
/// async fn store(Extension(found): Extension<FoundFiles>, body: Bytes) -> String {
///     let essence = found.first().map_or("nothing", |file| file.essence());
///     format!("{} bytes of {essence}", body.len())
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct FoundFiles(Arc<Mutex<Vec<FoundFile>>>);

impl FoundFiles {
    /// The file that is the body, or a form's first.
    pub fn first(&self) -> Option<FoundFile> {
        self.lock().first().cloned()
    }

    /// The file in a form's part, counting all parts from 0. `None` if that part is not a file.
    pub fn in_part(&self, index: usize) -> Option<FoundFile> {
        self.lock().iter().find(|file| file.part_index() == Some(index)).cloned()
    }

    /// All the files so far, in their order.
    pub fn to_vec(&self) -> Vec<FoundFile> {
        self.lock().clone()
    }

    pub(super) fn add(&self, files: &[FoundFile]) {
        self.lock().extend_from_slice(files);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<FoundFile>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
