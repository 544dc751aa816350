//! For any label, name and bytes, only a passive type leaves the guard without a sandbox.

use proptest::prelude::*;
use sniffgate_engine::{MimeType, format::Format};
use sniffgate_policy::{Active, Mode, Profile};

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
        "application/geo+json",
        "application/ld+json",
        "application/pdf",
        "application/ogg",
        "application/vnd.apple.mpegurl",
        "application/x-mpegurl",
        "application/vnd.ms-asf",
        "application/vnd.ms-fontobject",
    ];
    (is_media && !essence.contains(['+', '*'])) || others.contains(&essence)
}

fn is_script(essence: &str) -> bool {
    MimeType::parse(essence.as_bytes()).is_ok_and(|mime_type| mime_type.is_javascript())
}

fn is_markup(essence: &str) -> bool {
    ["/html", "/xml", "+xml", "/xsl"].iter().any(|ending| essence.ends_with(ending))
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
            prop_assert!(!is_script(essence));
            prop_assert!(!essence.starts_with("multipart/") || (origin.status == 206 && essence == "multipart/byteranges"));
        }
        let plain = origin.sends(&settings.profile(Profile::Whatwg), &body);
        prop_assert_eq!([sent.summary(), sent.get("cache-control")], [plain.summary(), plain.get("cache-control")]);
    }

    #[test]
    fn nothing_is_promoted_to_a_type_that_runs_but_sandboxed_xml(settings in settings(&[Mode::Guard]), origin in origin(), (coding, body) in body()) {
        let settings = settings.profile(Profile::Whatwg);
        let origin = origin.with("content-encoding", coding);
        let sent = origin.sends(&settings, &body);
        let served = sent.decision.served_type().unwrap_or_default();
        if Some(served) != sent.decision.supplied_type() {
            prop_assert!(!is_script(served) && served != "application/wasm", "{}", served);
            if is_markup(served) {
                // Markup under a vague label is shown as such only if the operator asked for pages.
                let shows_pages = settings.build().active() == Active::Sandbox;
                let is_asked_for = shows_pages && sent.decision.has_vague_label();
                // A name such as `.gpx` gives its own type, under which a file is saved unless the operator shows pages.
                let names = format!("{} {:?}", origin.path, origin.headers);
                let is_named = Format::named(served).is_some_and(|format| names.contains(&format!("a.{}", format.extension())))
                    && (sent.decision.is_attachment() || shows_pages);
                prop_assert!(sent.is_sandboxed() && (served == "image/svg+xml" || is_named || is_asked_for), "{}", served);
            }
        }
    }
}
