//! Puts a store's error into words, with what to do about it.

use http::StatusCode;

use super::reply::Reply;

/// `region` is the one that was asked.
pub fn describe(reply: &Reply, region: &str, is_signed: bool) -> String {
    let status = reply.head.status;
    let error = reply.error();
    let stated = reply.head.headers.get("x-amz-bucket-region").and_then(|value| value.to_str().ok());
    let other_region = stated.or(error.region.as_deref()).filter(|it| !it.is_empty() && *it != region);
    let advice = match (other_region, error.code.as_deref()) {
        (Some(region), _) => format!("; the bucket is in another region, so give --region {region}"),
        _ if status == StatusCode::FORBIDDEN && !is_signed => {
            "; no credentials were sent, so set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give --credential-chain".to_owned()
        }
        (_, Some("InvalidAccessKeyId")) => "; check AWS_ACCESS_KEY_ID and --endpoint".to_owned(),
        (_, Some("SignatureDoesNotMatch")) => "; check AWS_SECRET_ACCESS_KEY".to_owned(),
        (_, Some("InvalidObjectState")) => "; the object is archived".to_owned(),
        (_, Some("InvalidRequest")) if error.is_about_encryption() => {
            "; the object is encrypted with its uploader's own key (SSE-C)".to_owned()
        }
        _ => String::new(),
    };
    let code = error.code.map(|code| format!(" ({code})")).unwrap_or_default();
    format!("the store answered {}{code}{advice}", status.as_u16())
}
