//! Whether a page is shown or saved under an edition's profile. The editions do not say, so this follows HTTP.

use super::{
    rules::{NavigationRules, Undecodable},
    viewer::{self, Viewer},
};
use crate::{
    bytes::slices::{before, is_among},
    http::{Coding, field},
    mime_type::MimeType,
};

pub(super) static RULES: NavigationRules = NavigationRules {
    is_network_error: |_| false,
    error_page_statuses: 0..0,
    saves_failures: true,
    is_attachment: |head| {
        is_among(field::trim(before(head.content_disposition.combined(), b";")), &["attachment"])
    },
    codings: |head| {
        let codings = field::codings(head.content_encoding.combined()).map(Coding::named);
        codings.collect::<Option<_>>().unwrap_or_default()
    },
    if_undecodable: |_| Undecodable::Error,
    viewer: |essence| {
        let mime_type = MimeType::from_parts(essence, b"");
        if mime_type.is_html() || mime_type.is_xml() {
            return Viewer::Markup;
        }
        let essence = essence.to_ascii_lowercase();
        let browsers = [&viewer::CHROMIUM, &viewer::FIREFOX, &viewer::WEBKIT];
        let is_shown = browsers.iter().any(|viewers| viewers.of(&essence) >= Viewer::Passive);
        if is_shown { Viewer::Passive } else { Viewer::Download }
    },
    override_type: |_, _, _| Ok(None),
    multipart: None,
    reads_body: false,
};
