//! `[route.upload]`: which uploads a route lets through.

use toml::Spanned;
use tower_sniffgate::UploadPolicy;

use super::{
    file::{MaxSize, Upload},
    source::Source,
};

/// The policy of a route with this table. Without one it lets everything through.
pub fn policy(table: Option<&Spanned<Upload>>, source: &Source) -> anyhow::Result<UploadPolicy> {
    let Some(table) = table else { return Ok(UploadPolicy::new()) };
    let Upload { allow, max_size, in_parts } = table.get_ref();
    if allow.is_none() && max_size.is_none() {
        return Err(source.error(table.span(), "[route.upload] checks nothing without `allow` or `max_size`"));
    }
    let mut policy = UploadPolicy::new().in_parts(*in_parts);
    if let Some(MaxSize(bytes)) = max_size {
        policy = policy.max_size(*bytes as u64);
    }
    if let Some(entries) = allow {
        if entries.get_ref().is_empty() {
            return Err(source.error(entries.span(), "`allow` is empty; name a type such as \"image/*\""));
        }
        for entry in entries.get_ref() {
            policy = policy.allow([entry.get_ref()]).map_err(|error| source.error(entry.span(), error))?;
        }
    }
    Ok(policy)
}
