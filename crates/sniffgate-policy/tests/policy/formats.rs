//! Files of known formats, under the names and labels that clients and stores really give them.

use sniffgate_policy::Witness;

use crate::support::*;

const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const HLS: &str = "application/vnd.apple.mpegurl";
const OLE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0\0\0";
const WASM: &[u8] = b"\0asm\x01\0\0\0";
const CAPTIONS: &[u8] = b"WEBVTT\n\n00:00.000 --> 00:01.000\nHello\n";

/// The start of a ZIP whose first entry is stored.
fn zip(name: &str, content: &[u8]) -> Vec<u8> {
    let size = (content.len() as u32).to_le_bytes();
    let name_length = (name.len() as u16).to_le_bytes();
    [b"PK\x03\x04", &[0; 14][..], &size, &size, &name_length, &[0; 2], name.as_bytes(), content].concat()
}

/// The start of a TIFF with these tags, each with the value 1.
fn tiff(tags: &[u16]) -> Vec<u8> {
    let entries =
        tags.iter().flat_map(|tag| [&tag.to_le_bytes()[..], b"\x04\0\x01\0\0\0\x01\0\0\0"].concat());
    b"II*\0\x08\0\0\0".iter().copied().chain([tags.len() as u8, 0]).chain(entries).collect()
}

#[test]
fn every_clients_default_is_vague() {
    for label in [
        "application/x-octet-stream",
        "application/octetstream",
        "application/octet_stream",
        "application/octet-steam",
        "application/binary",
        "application/x-unknown-content-type",
        "application/x-empty",
        "audio/x-unknown",
        "image/undefined",
        "video/*",
        "b2/x-auto",
        "multipart/form-data; boundary=x",
        "application/x-www-form-urlencoded; charset=UTF-8",
        "Application/Octet-Stream; charset=binary",
        "undefined",
    ] {
        assert_served(&guard(), &[("/a", label, MP4, "video/mp4"), ("/a", label, BINARY, SAVED)]);
        assert_eq!(
            labelled(label).at("/a.css").sends(&guard(), TEXT).decision.served_type(),
            Some("text/css")
        );
    }
}

#[test]
fn a_label_that_forces_a_download_keeps_the_true_type_an_attachment() {
    for label in [
        "application/force-download",
        "application/x-download",
        "application/download",
        "application/x-msdownload",
    ] {
        assert_served(
            &guard(),
            &[
                ("/a.pdf", label, PDF, "application/pdf attachment"),
                ("/a", label, PNG, "image/png attachment"),
            ],
        );
    }
    assert_served(
        &guard(),
        &[
            ("/a.csv", "application/force-download", TEXT, "text/csv; charset=utf-8 attachment"),
            ("/setup.bat", "application/x-msdownload", TEXT, UTF8),
        ],
    );
}

#[test]
fn trusting_a_label_that_forces_a_download_changes_nothing() {
    let label = "application/force-download";
    assert_served(
        &guard().trust_as_passive(label).unwrap(),
        &[
            ("/a.pdf", label, PDF, "application/pdf attachment"),
            ("/a.csv", label, TEXT, "text/csv; charset=utf-8 attachment"),
        ],
    );
    assert!(guard().trust_as_passive(label).unwrap().remove_passive(label).is_ok());
}

#[test]
fn formats_and_misspelt_labels_get_the_name_that_browsers_play() {
    assert_served(
        &guard(),
        &[
            ("/a.wav", "audio/x-wav", WAV, "audio/wav"),
            ("/a.jpg", "image/pjpeg", JPEG, "image/jpeg"),
            ("/a.png", "image/x-png", PNG, "image/png"),
            ("/a.m4v", "video/x-m4v", MP4, "video/mp4"),
            ("/key", "video/x-f4v", MP4, "video/mp4"),
            ("/key", "audio/mp4a", MP4, "audio/mp4"),
            ("/a.aac", "audio/vnd.dlna.adts", sample!("silence.aac"), "audio/aac"),
            ("/a.ts", "video/vnd.dlna.mpeg-tts", sample!("red.ts"), "video/mp2t"),
            ("/a.mka", "audio/matroska", sample!("sound.mka"), "audio/x-matroska"),
            ("/a.woff", "application/font-woff", sample!("wedge.woff"), "font/woff"),
            ("/a.pdf", "application/x-pdf", PDF, "application/pdf"),
            ("/a.json", "text/json", TEXT, "application/json"),
            ("/a.csv", "text/comma-separated-values", TEXT, "text/csv; charset=utf-8"),
        ],
    );
}

#[test]
fn an_unknown_label_stays_only_on_a_container_whose_name_does_not_side_with_the_bytes() {
    assert_served(
        &guard(),
        &[
            ("/a", "image/blob", PNG, "image/png"),
            ("/a.gif", "application/x-thing", JPEG, "image/jpeg"),
            ("/a", "application/x-thing", ZIP, &saved("application/x-thing")),
            ("/a.thing", "application/x-thing", TIFF, &saved("application/x-thing")),
            ("/a", "application/x-thing", PDF, &saved("application/x-thing")),
            ("/a", "video/x-thing", MP4, &saved("video/x-thing")),
            ("/a.pdf", "application/x-thing", PDF, "application/pdf"),
            ("/a.mp4", "video/x-thing", MP4, "video/mp4"),
            ("/a.docx", "application/wps-office.docx", ZIP, &saved(DOCX)),
        ],
    );
}

#[test]
fn a_container_is_narrowed_by_the_window_and_else_by_the_name() {
    let book = zip("mimetype", b"application/epub+zipPK");
    let apk = "application/vnd.android.package-archive";
    for label in [OCTETS, "application/zip", "application/x-zip-compressed"] {
        assert_served(
            &guard(),
            &[
                ("/key", label, &book, &saved("application/epub+zip")),
                ("/a.docx", label, &book, &saved("application/epub+zip")),
                ("/a.docx", label, ZIP, &saved(DOCX)),
                ("/a.XLSX", label, ZIP, &saved(XLSX)),
                ("/a.apk", label, ZIP, &saved(apk)),
                ("/a.jar", label, ZIP, &saved("application/java-archive")),
                ("/a.usdz", label, ZIP, &saved("model/vnd.usdz+zip")),
            ],
        );
    }
    assert_served(
        &guard(),
        &[
            ("/a.xlsx", "application/vnd.ms-excel", ZIP, &saved(XLSX)),
            ("/a.doc", OCTETS, OLE, &saved("application/msword")),
            ("/a.xls", "application/CDFV2", OLE, &saved("application/vnd.ms-excel")),
            ("/a.NEF", "image/tiff", TIFF, &saved("image/x-nikon-nef")),
            ("/a.m4a", OCTETS, MP4, "audio/mp4"),
            ("/voice.mp3", "audio/mpeg", MP4, "audio/mp4"),
            ("/voice.wav", OCTETS, sample!("red.webm"), "audio/webm"),
            ("/voice.mp3", OCTETS, MOV, "video/quicktime"),
            ("/a.weba", OCTETS, sample!("red.webm"), "audio/webm"),
            ("/key", OCTETS, sample!("sound.webm"), "audio/webm"),
            ("/a.png", OCTETS, ZIP, &saved("application/zip")),
        ],
    );
}

#[test]
fn a_file_that_is_built_on_a_container_is_not_saved_as_that_container() {
    let some_office_file = zip("[Content_Types].xml", &[0; 600]);
    let word_file = zip("word/document.xml", b"");
    let preview_and_photo = tiff(&[0x00FE, 0x0100, 0x014A]);
    assert_served(
        &guard(),
        &[
            ("/key", OCTETS, &some_office_file, SAVED),
            ("/key", "application/msword", &some_office_file, &saved("application/msword")),
            ("/key", OCTETS, &word_file, &saved(DOCX)),
            ("/key", "application/zip", &word_file, &saved(DOCX)),
            ("/key", "application/msword", &word_file, &saved(DOCX)),
            ("/renamed.doc", "application/msword", &word_file, &saved("application/msword")),
            ("/parts.zip", "application/zip", &word_file, &saved("application/zip")),
            ("/app.aab", OCTETS, ZIP, SAVED),
            ("/app.ipa", "text/plain", ZIP, &saved("application/x-itunes-ipa")),
            ("/lib.whl", "", ZIP, SAVED),
            ("/lib.whl", "application/zip", ZIP, &saved("application/zip")),
            ("/key", OCTETS, &tiff(&[0x0100, 0xC612]), &saved("image/x-adobe-dng")),
            ("/key", OCTETS, &preview_and_photo, &saved("image/x-dcraw")),
            ("/a.arw", OCTETS, &preview_and_photo, &saved("image/x-sony-arw")),
            ("/key", "image/x-nikon-nef", &preview_and_photo, &saved("image/x-nikon-nef")),
            ("/key", OCTETS, &tiff(&[0x0100, 0x014A]), "image/tiff"),
            ("/key", OCTETS, &tiff(&[0x00FE, 0x0100]), "image/tiff"),
        ],
    );
}

#[test]
fn a_suggested_format_replaces_a_vague_label_and_any_label_if_the_name_agrees() {
    let one_frame = [b"\xFF\xFB\xE0\xC4".as_slice(), &[0; 600]].concat();
    for (path, body, essence) in [
        ("/a.m3u8", PLAYLIST, HLS),
        ("/a.vtt", CAPTIONS, "text/vtt"),
        ("/a.mp3", &one_frame, "audio/mpeg"),
        ("/a.svg", SVG, &saved("image/svg+xml")),
    ] {
        assert_served(
            &guard(),
            &[
                ("/key", OCTETS, body, essence),
                (path, "text/plain", body, essence),
                (path, "text/html", body, essence),
                (path, "application/x-thing", body, essence),
                ("/key", "application/x-thing", body, &saved("application/x-thing")),
            ],
        );
    }
    assert_served(&guard(), &[("/a.m3u8", "application/x-mpegURL", PLAYLIST, "application/x-mpegurl")]);
}

#[test]
fn within_a_family_the_name_gives_a_download_its_own_type() {
    let sketchup = b"\xFF\xFE\xFF\x0ES\0k\0e\0t\0c\0h\0U\0p\0 \0";
    for label in ["", OCTETS, "application/x-servers-guess"] {
        assert_served(
            &guard(),
            &[
                ("/a.dxf", label, TEXT, &saved("image/vnd.dxf")),
                ("/a.eml", label, TEXT, &saved("message/rfc822")),
                ("/a.mht", label, TEXT, &saved("application/x-mimearchive")),
                ("/a.skp", label, sketchup, &saved("application/vnd.sketchup.skp")),
                ("/a.stl", label, &[1; 100], &saved("model/stl")),
                ("/a.gpx", label, XML, &saved("application/gpx+xml")),
                ("/a.mpp", label, OLE, &saved("application/vnd.ms-project")),
                ("/a.svs", label, TIFF, &saved("image/x-aperio-svs")),
                ("/a.srw", label, TIFF, &saved("image/x-samsung-srw")),
                ("/a.ipynb", label, b"{}", &saved("application/x-ipynb+json")),
                ("/a.geojson", label, b"{}", "application/geo+json"),
            ],
        );
    }
}

#[test]
fn such_a_name_corrects_the_label_that_servers_give_for_its_other_meaning() {
    let movie = b"\0\0\x01\xBA\x44\0\x04\0\x04\x01\x01\x89\xC3\xF8\0\0\x01\xBB";
    assert_served(
        &guard(),
        &[
            ("/a.mod", "video/mpeg", &[1; 100], &saved("audio/x-mod")),
            ("/a.mod", "video/mpeg", movie, "video/mpeg"),
        ],
    );
}

#[test]
fn such_a_name_overrules_neither_the_bytes_nor_a_label_that_says_something() {
    assert_served(
        &guard(),
        &[
            ("/a.eml", OCTETS, HTML, SAVED),
            ("/a.gpx", OCTETS, HTML, SAVED),
            ("/a.tga", OCTETS, PNG, "image/png"),
            ("/a.tga", OCTETS, TEXT, UTF8),
            ("/go.mod", OCTETS, TEXT, UTF8),
            ("/go.mod", "video/mpeg", TEXT, UTF8),
            ("/key", OCTETS, b"From: ann@example.com\r\n", UTF8),
            ("/a.eml", "text/plain", TEXT, UTF8),
            ("/a.gpx", "text/xml", XML, &saved("text/xml")),
            ("/a.dxf", "application/dxf", TEXT, &saved("application/dxf")),
            ("/a.pst", "application/vnd.ms-outlook", b"!BDN\0\0\0\0SM", &saved("application/vnd.ms-outlook")),
            ("/a.mht", "message/rfc822", TEXT, &saved("message/rfc822")),
            ("/a.xmind", "application/zip", ZIP, &saved("application/zip")),
            ("/key", "application/x-xmind", ZIP, &saved("application/x-xmind")),
            ("/a.txt", "message/rfc822", TEXT, &saved("message/rfc822")),
        ],
    );
    let trusting = guard().trust_as_passive("application/x-viewer").unwrap();
    assert_served(&trusting, &[("/a.dxf", "application/x-viewer", TEXT, "application/x-viewer")]);
    assert_eq!(labelled(OCTETS).at("/go.mod").head().sends(&guard(), b"").summary(), "text/plain");
}

#[test]
fn svg_also_replaces_generic_xml_and_a_raster_images_label() {
    for label in ["text/xml", "application/xml", "image/png", "image/jpg", "image/blob"] {
        assert_served(&guard(), &[("/key", label, SVG, &saved("image/svg+xml"))]);
    }
    assert_served(&guard(), &[("/key", "text/plain", SVG, UTF8), ("/README.md", OCTETS, SVG, UTF8)]);
}

#[test]
fn a_suggestion_without_the_name_leaves_other_labels_alone() {
    assert_served(
        &guard(),
        &[("/key", "image/png", PLAYLIST, "image/png"), ("/key", "video/mp4", SVG, "video/mp4")],
    );
    assert_eq!(labelled(OCTETS).sends(&guard(), SVG).decision.format(), Some("image/svg+xml"));
}

#[test]
fn no_suggestion_is_waited_for_where_none_could_count() {
    for path in ["/key", "/a.mp4"] {
        let origin = labelled("video/mp4").at(path).with("x-content-type-options", "nosniff");
        let mut peeker = origin.peek(&guard().build());
        peeker.feed(&noise(400));
        assert!(!peeker.wants_bytes(), "{path}");
    }
}

#[test]
fn a_pdf_behind_junk_needs_its_name() {
    let in_a_form = [b"--b\r\nContent-Type: application/pdf\r\n\r\n%PDF-1.4\n", BINARY].concat();
    assert_served(
        &guard(),
        &[
            ("/a.pdf", OCTETS, &in_a_form, "application/pdf"),
            ("/a.pdf", "text/html", &in_a_form, "application/pdf"),
            ("/key", OCTETS, &in_a_form, SAVED),
        ],
    );
}

#[test]
fn neither_a_name_nor_bytes_make_a_page_a_script_or_a_program() {
    assert_served(
        &guard(),
        &[
            ("/a.html", OCTETS, HTML, SAVED),
            ("/a.html", OCTETS, TEXT, UTF8),
            ("/a.xsl", "", XML, SAVED),
            ("/a.svg", OCTETS, HTML, SAVED),
            ("/a.js", OCTETS, TEXT, UTF8),
            ("/a.wasm", OCTETS, WASM, SAVED),
            ("/a.wasm", "image/png", WASM, SAVED),
            ("/a.wasm", "application/wasm", WASM, &saved("application/wasm")),
            ("/a.png", OCTETS, BINARY, SAVED),
        ],
    );
}

#[test]
fn taking_a_format_off_the_list_takes_off_all_its_labels() {
    let settings = guard().remove_passive("image/png").unwrap().remove_passive("image/heic").unwrap();
    assert_served(
        &settings,
        &[
            ("/a", "image/apng", PNG, &saved("image/apng")),
            ("/a", "image/x-png", PNG, &saved("image/png")),
            ("/a", "image/heif", sample!("red.heic"), &saved("image/heif")),
        ],
    );
    assert_eq!(labelled("image/apng").head().sends(&settings, b"").summary(), saved("image/apng"));
}

#[test]
fn two_spellings_of_a_type_are_one_setting() {
    for (one, other) in
        [("image/jpg", "image/jpeg"), ("image/apng", "IMAGE/PNG"), ("text/json", "application/json")]
    {
        let [one, other] = [one, other].map(|essence| guard().remove_passive(essence).unwrap().build());
        assert!(one.covers(&other) && other.covers(&one) && !guard().build().covers(&one));
    }
    let [one, other] =
        ["text/x-markdown", "text/markdown"].map(|it| guard().trust_as_passive(it).unwrap().build());
    assert!(one.covers(&other) && other.covers(&one) && !one.covers(&guard().build()));
}

#[test]
fn the_decision_names_the_witness_that_chose_the_type() {
    for (origin, body, witness) in [
        (labelled("image/png").at("/a.png"), PNG, Witness::Label),
        (labelled(OCTETS).at("/a.png"), PNG, Witness::Bytes),
        (labelled(OCTETS).at("/a.docx"), ZIP, Witness::BytesAndName),
        (labelled(OCTETS).at("/a.css"), TEXT, Witness::BytesAndName),
        (labelled(OCTETS).at("/a.png").head(), b"", Witness::Name),
    ] {
        let sent = origin.sends(&guard(), body);
        assert_eq!(sent.decision.witness(), Some(witness), "{origin:?}");
        assert!(sent.get("sniff-status").ends_with(&format!("witness={witness}")));
    }
    let narrowed = labelled(OCTETS).at("/a.docx").sends(&guard(), ZIP);
    assert_eq!(narrowed.decision.format(), Some("application/zip"), "the name is no part of the format");
}
