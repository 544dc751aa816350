//! What a response may make a browser load, and what pages may load it as.

use sniffgate_policy::Active;

use crate::support::*;

fn links_left(lines: &[&str]) -> String {
    let origin = lines.iter().fold(labelled("image/png"), |origin, line| origin.with("link", line));
    let sent = origin.sends(&guard(), PNG);
    assert!(sent.headers.get_all("link").iter().all(|line| !line.is_empty()));
    let sent = sent.get("link");
    assert_eq!(origin.clone().status(304).sends(&guard(), b"").get("link"), sent);
    assert_eq!(origin.sends(&observe(), PNG).get("link"), lines.join(" | "));
    sent
}

#[test]
fn a_link_that_loads_is_dropped_however_it_is_spelt() {
    for relation in ["preload", "modulepreload", "prefetch", "preconnect", "dns-prefetch", "stylesheet"] {
        assert_eq!(links_left(&[&format!("</x>; rel={relation}")]), "");
    }
    for line in [
        "</x>;REL = \"license PreLoad\"; as=image",
        "</x>; rel='preload'",
        "</x>; rel=\"pre\\load\"",
        "</x>; rel=\"a; preload\"",
        "</x>; rel=\"a\\\"; preload\"",
        "</x>; rel=license; rel=preload",
        "</a,b>; title=\"c, d\"; rel=preload",
        "</x>; title=\"open, </y>; rel=preload",
        "</x; rel=preload",
    ] {
        assert_eq!(links_left(&[line]), "", "{line}");
    }
    assert_eq!(links_left(&["</x>; rel=\"license", "preload\""]), "preload\"");
}

#[test]
fn the_other_links_stay() {
    for line in ["</x>; rel=license", "</preload,icon>; rel=\"canonical\"; title=\"preload\", </2>; rel=next"]
    {
        assert_eq!(links_left(&[line]), line);
    }
    let mixed = ["</a>; rel=license, </b>; rel=preload", "</c>; rel=prefetch", "</d,e>; rel=author"];
    assert_eq!(links_left(&mixed), "</a>; rel=license, </d,e>; rel=author");
}

#[test]
fn a_page_that_is_shown_gets_no_picture_from_the_network() {
    let sandbox = guard().active(Active::Sandbox);
    for (origin, body) in
        [(labelled("text/html"), HTML), (labelled(OCTETS), SVG), (labelled("text/html").status(404), HTML)]
    {
        let sent = origin.sends(&sandbox, body);
        assert_eq!(sent.get("content-security-policy"), PAGE_POLICY);
        assert!(sandbox.clone().build().defers_to(&sent.decision, &sent.headers));
    }
    // A picture that is opened in a tab is itself such a load.
    assert_eq!(labelled(OCTETS).sends(&sandbox, PNG).get("content-security-policy"), POLICY);
}

#[test]
fn an_attachment_is_a_style_sheet_only_by_its_own_label() {
    let attached = |label| labelled(label).with("content-disposition", "attachment");
    for origin in [
        attached(OCTETS).at("/a.css"),
        attached(OCTETS).at("/a.css").head(),
        attached("text/x-css"),
        labelled(OCTETS).with("content-disposition", "attachment; filename=a.css"),
        labelled("application/force-download").at("/a.css"),
    ] {
        assert_eq!(origin.sends(&guard(), TEXT).summary(), SAVED, "{origin:?}");
    }
    assert_eq!(attached("text/css").sends(&guard(), TEXT).summary(), "text/css attachment");
    let named = labelled(OCTETS).with("content-disposition", "inline; filename=a.css");
    assert_eq!(named.sends(&guard(), TEXT).summary(), "text/css");
}
