//! Which bucket and region a server's name stands for, at the providers whose names are known to tell.

/// Where a bucket's name is `BUCKET.s3...` and then this. Anyone's own name may have a label `s3` as well,
/// such as `minio.s3.svc.cluster.local`, and be a whole store.
const BEFORE_S3: [&str; 7] = [
    ".amazonaws.com",
    ".amazonaws.com.cn",
    ".backblazeb2.com",
    ".cloud-object-storage.appdomain.cloud",
    ".cloud.ovh.net",
    ".scw.cloud",
    ".wasabisys.com",
];

/// Where it is `BUCKET.REGION` and then this.
const BEFORE_REGION: [&str; 2] = [".digitaloceanspaces.com", ".linodeobjects.com"];

/// `host` is in lower case, and has no port.
pub fn bucket_of(host: &str) -> Option<&str> {
    let host = host.trim_end_matches('.');
    let within = |domains: &[&str]| domains.iter().find_map(|domain| host.strip_suffix(domain));
    if let Some(name) = within(&BEFORE_REGION) {
        return name.rsplit_once('.').map(|(bucket, _)| bucket);
    }
    let Some(name) = within(&BEFORE_S3) else { return host.strip_suffix(".storage.googleapis.com") };
    // The name of a VPC endpoint starts with the very word `bucket`, and is that of the whole store.
    if name.ends_with(".vpce") {
        return name.rsplit_once(".bucket.vpce-").map(|(bucket, _)| bucket);
    }
    let is_s3 = |rest: &str| rest.split(['.', '-']).next() == Some("s3");
    name.rmatch_indices('.').find(|&(at, _)| is_s3(&name[at + 1..])).map(|(at, _)| &name[..at])
}

/// The region in a name of Amazon S3, which refuses a signature for any other. `host` is as above.
pub fn region_of(host: &str) -> Option<&str> {
    let name = host.trim_end_matches('.').trim_end_matches(".cn").strip_suffix(".amazonaws.com")?;
    let mut labels = name.rsplit('.').filter(|label| !matches!(*label, "dualstack" | "vpce"));
    let region = match (labels.next()?, labels.next()) {
        (last, _) if last.starts_with("s3-") => last.trim_start_matches("s3-").trim_start_matches("fips-"),
        (last, Some(service)) if service.split('-').next() == Some("s3") => last,
        _ => return None,
    };
    // Unlike `external-1` and `accelerate`.
    (region.split('-').count() >= 3).then_some(region)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_providers_own_form_names_a_bucket() {
        for (host, bucket) in [
            ("b.s3.amazonaws.com", Some("b")),
            ("s3-assets.s3.eu-west-1.amazonaws.com.", Some("s3-assets")),
            ("a.s3.b.s3-eu-west-1.amazonaws.com", Some("a.s3.b")),
            ("b.s3.dualstack.cn-north-1.amazonaws.com.cn", Some("b")),
            ("b.bucket.vpce-0a1b.s3.eu-west-1.vpce.amazonaws.com", Some("b")),
            ("b.s3.us-west-004.backblazeb2.com", Some("b")),
            ("b.fra1.digitaloceanspaces.com", Some("b")),
            ("b.storage.googleapis.com", Some("b")),
            ("s3.amazonaws.com", None),
            ("s3.dualstack.eu-west-1.amazonaws.com", None),
            ("bucket.vpce-0a1b.s3.eu-west-1.vpce.amazonaws.com", None),
            ("minio-1.eu-west-1.elb.amazonaws.com", None),
            ("fra1.digitaloceanspaces.com", None),
            ("storage.googleapis.com", None),
            ("minio.s3.svc.cluster.local", None),
            ("b.s3.notamazonaws.com", None),
        ] {
            assert_eq!(bucket_of(host), bucket, "{host}");
        }
    }

    #[test]
    fn only_a_name_of_amazon_s3_gives_a_region() {
        for (host, region) in [
            ("b.s3.eu-west-1.amazonaws.com.", Some("eu-west-1")),
            ("s3.eu-west-1.amazonaws.com", Some("eu-west-1")),
            ("s3.s3-eu-west-1.amazonaws.com", Some("eu-west-1")),
            ("b.s3-fips.dualstack.us-gov-west-1.amazonaws.com", Some("us-gov-west-1")),
            ("b.s3.dualstack.cn-north-1.amazonaws.com.cn", Some("cn-north-1")),
            ("b.bucket.vpce-0a1b.s3.eu-west-1.vpce.amazonaws.com", Some("eu-west-1")),
            ("b.s3-fips-us-gov-west-1.amazonaws.com", Some("us-gov-west-1")),
            ("b-123456789012.s3-accesspoint.eu-west-1.amazonaws.com", Some("eu-west-1")),
            ("eu-west-1.s3.amazonaws.com", None),
            ("b.s3-external-1.amazonaws.com", None),
            ("minio-1.elb.eu-west-1.amazonaws.com", None),
            ("b.s3.eu-west-1.example.com", None),
        ] {
            assert_eq!(region_of(host), region, "{host}");
        }
    }
}
