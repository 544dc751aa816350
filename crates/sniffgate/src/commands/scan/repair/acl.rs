//! An object's access control list, and the fields that give a copy the same one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{bail, ensure};
use serde::Deserialize;

use super::document::Document;
use crate::commands::scan::bucket::Bucket;

#[derive(Clone, PartialEq, Eq)]
pub struct Acl {
    /// Empty at MinIO, which has no lists and makes one up.
    pub owner: String,
    grants: BTreeSet<Grant>,
}

#[derive(Deserialize)]
enum Root {
    #[serde(rename_all = "PascalCase")]
    AccessControlPolicy {
        #[serde(default)]
        owner: Account,
        access_control_list: List,
    },
}

#[derive(Deserialize)]
struct List {
    #[serde(default, rename = "Grant")]
    grants: Vec<Grant>,
}

#[derive(Clone, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "PascalCase")]
struct Grant {
    grantee: Account,
    permission: String,
}

/// One of the three names it.
#[derive(Clone, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(default)]
struct Account {
    #[serde(rename = "ID")]
    id: String,
    #[serde(rename = "URI")]
    group: String,
    #[serde(rename = "EmailAddress")]
    email: String,
}

impl Acl {
    /// That of an object, or with an empty `key` the bucket's. `None` if the store has no lists.
    pub async fn read(bucket: &Bucket, key: &[u8]) -> anyhow::Result<Option<Self>> {
        let what = if key.is_empty() { "the bucket's ACL" } else { "its ACL" };
        let root = Document::read(bucket, key, "?acl").await?.allowed(what)?;
        Ok(root.map(|Root::AccessControlPolicy { owner, access_control_list }| Self {
            owner: owner.id,
            grants: access_control_list.grants.into_iter().collect(),
        }))
    }

    /// None for the list that a copy gets by itself, since a bucket with ACLs turned off refuses any.
    pub fn fields(&self) -> anyhow::Result<BTreeMap<&'static str, String>> {
        let owner = Account { id: self.owner.clone(), ..Account::default() };
        let private = Grant { grantee: owner, permission: "FULL_CONTROL".to_owned() };
        let mut fields = BTreeMap::<_, String>::new();
        ensure!(!self.grants.is_empty(), "its ACL is empty, which that of a copy cannot be");
        if self.grants.iter().eq([&private]) {
            return Ok(fields);
        }
        for Grant { grantee, permission } in &self.grants {
            let name = match permission.as_str() {
                "FULL_CONTROL" => "x-amz-grant-full-control",
                "READ" => "x-amz-grant-read",
                "READ_ACP" => "x-amz-grant-read-acp",
                "WRITE_ACP" => "x-amz-grant-write-acp",
                _ => bail!("its ACL grants {permission}, which a copy cannot"),
            };
            let names = [("id", &grantee.id), ("uri", &grantee.group), ("emailAddress", &grantee.email)];
            let is_usable = |value: &str| !value.is_empty() && !value.contains(['"', ',']);
            let Some((kind, value)) = names.into_iter().find(|(_, value)| is_usable(value)) else {
                bail!("its ACL has a grantee that a copy cannot name");
            };
            let field = fields.entry(name).or_default();
            *field += &format!("{}{kind}=\"{value}\"", if field.is_empty() { "" } else { ", " });
        }
        Ok(fields)
    }
}
