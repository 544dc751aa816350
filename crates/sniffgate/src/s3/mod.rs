//! Reading from an S3 store with credentials: where they come from, and signing with them.

mod credentials;
mod signer;

pub use self::{
    credentials::Credentials,
    signer::{DEFAULT_REGION, Signer, encode_path},
};
