//! The guard's first promise, over arbitrary heads and bytes.

use proptest::prelude::*;
use sniffgate_policy::{Mode, Profile};

use crate::{arbitrary::*, support::*};

/// Written apart from the guard's own list: families and exact names that no browser runs script in.
fn is_inert(essence: &str) -> bool {
    let is_media = ["image/", "audio/", "video/", "font/"].iter().any(|family| essence.starts_with(family));
    let others = [
        "text/plain",
        "text/csv",
        "text/css",
        "text/vtt",
        "text/event-stream",
        "application/json",
        "application/pdf",
    ];
    (is_media && !essence.contains(['+', '*'])) || others.contains(&essence)
}

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn what_leaves_the_guard_is_passive_or_sandboxed(settings in settings(&[Mode::Guard]), origin in origin(), (coding, body) in body()) {
        let origin = origin.with("content-encoding", coding);
        let sent = origin.sends(&settings, &body);
        prop_assert_eq!(sent.get("x-content-type-options"), "nosniff");
        prop_assert!(sent.headers.get_all("content-disposition").iter().count() <= 1);
        let label = sent.get("content-type");
        if origin.status == 304 {
            prop_assert!(label.is_empty() && (sent.is_sandboxed() || sent.get("content-security-policy").is_empty()));
        } else if label.is_empty() {
            prop_assert!(matches!(origin.status.as_u16(), 204 | 205) && sent.is_sandboxed());
        } else {
            let essence = label.split(';').next().unwrap();
            prop_assert!(sent.headers.get_all("content-type").iter().count() == 1 && !label.contains(','), "{}", label);
            prop_assert!(sent.is_sandboxed() || (is_inert(essence) && sent.get("content-security-policy").ends_with(POLICY)), "{}", label);
            prop_assert_ne!(essence, "text/javascript");
            prop_assert!(!essence.starts_with("multipart/") || (origin.status == 206 && essence == "multipart/byteranges"));
        }
        let plain = origin.sends(&settings.profile(Profile::Whatwg), &body);
        prop_assert_eq!([sent.summary(), sent.get("cache-control")], [plain.summary(), plain.get("cache-control")]);
    }
}
