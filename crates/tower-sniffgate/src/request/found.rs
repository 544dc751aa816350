//! How a handler, and the layers around it, learn what the check found.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sniffgate_policy::{FoundFile, Refusal, UploadCheck};

/// The files that have passed an [`UploadLayer`](crate::UploadLayer): a request extension, and an axum extractor.
///
/// With [`allow`](crate::UploadLayer::allow), a file is listed before the handler can read any of it: a raw
/// body when the handler is called, and a form's file when the handler gets its field. In a dry run it is listed
/// once the handler has read its start, and only if it and all before it would pass.
///
/// ```
/// use axum::body::Bytes;
/// use tower_sniffgate::FoundFiles;
///
/// async fn store(found: FoundFiles, body: Bytes) -> String {
///     let extension = found.first().map_or("bin", |file| file.extension());
///     format!("{} bytes for upload.{extension}", body.len())
/// }
/// # let _: axum::Router = axum::Router::new().route("/", axum::routing::put(store));
/// ```
#[derive(Clone, Debug, Default)]
pub struct FoundFiles(Arc<Mutex<Findings>>);

#[derive(Debug, Default)]
struct Findings {
    files: Vec<FoundFile>,
    would_refuse: Option<WouldRefuse>,
}

/// A response extension: the refusal that a [dry run](crate::UploadLayer::dry_run) did not make.
#[derive(Clone, Debug)]
pub struct WouldRefuse(pub Refusal);

impl FoundFiles {
    /// The file that is the body, or a form's first.
    pub fn first(&self) -> Option<FoundFile> {
        self.lock().files.first().cloned()
    }

    /// The file in a form's part, counting all parts from 0. `None` if that part is not a file.
    pub fn in_part(&self, index: usize) -> Option<FoundFile> {
        self.lock().files.iter().find(|file| file.part_index() == Some(index)).cloned()
    }

    /// All the files so far, in their order.
    pub fn to_vec(&self) -> Vec<FoundFile> {
        self.lock().files.clone()
    }

    /// Takes over what the check has found since the last call.
    pub(super) fn update(&self, check: &UploadCheck) {
        let findings = &mut *self.lock();
        findings.files.extend_from_slice(&check.found()[findings.files.len()..]);
        if let (Some(refusal), None) = (check.would_refuse(), &findings.would_refuse) {
            let reason = refusal.reason().name();
            tracing::info!(target: "tower_sniffgate", reason, cause = %refusal, "would refuse an upload, but for dry_run");
            findings.would_refuse = Some(WouldRefuse(refusal.clone()));
        }
    }

    pub(super) fn would_refuse(&self) -> Option<WouldRefuse> {
        self.lock().would_refuse.clone()
    }

    fn lock(&self) -> MutexGuard<'_, Findings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// On a route without the layer it fails with a 500, so that no handler takes unchecked files for checked.
#[cfg(feature = "axum")]
impl<S: Sync> axum_core::extract::FromRequestParts<S> for FoundFiles {
    type Rejection = (http::StatusCode, &'static str);

    async fn from_request_parts(head: &mut http::request::Parts, _: &S) -> Result<Self, Self::Rejection> {
        let message = "The handler asks for FoundFiles, but no UploadLayer checks its route.\n";
        head.extensions.get().cloned().ok_or((http::StatusCode::INTERNAL_SERVER_ERROR, message))
    }
}
