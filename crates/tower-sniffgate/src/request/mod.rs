//! The request side: hold an upload until its first bytes have passed, and break it off if later ones do not.

mod found;

mod gate;

mod body;

mod response_body;

mod answer;

mod future;

mod service;

mod layer;

pub use self::{
    body::UploadBody,
    found::{FoundFiles, WouldRefuse},
    future::UploadFuture,
    layer::UploadLayer,
    response_body::UploadResponseBody,
    service::Upload,
};
