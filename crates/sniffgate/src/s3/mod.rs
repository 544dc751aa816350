//! What is particular to S3 stores: their names and messages, credentials, and signing with them.

#[cfg_attr(not(feature = "credential-chain"), path = "no_chain.rs")]
mod chain;
mod credentials;
mod host;
mod ini;
mod message;
mod provider;
mod signer;

pub use self::{
    host::{bucket_of, region_of},
    message::{HidesCaching, error_code, hides_caching, is_about_a_bucket, is_folder, is_signed},
    provider::Provider,
    signer::{DEFAULT_REGION, Signer, check_region, encode_path},
};
