//! Text: which kind it is served as, and in which charset.

use sniffgate_policy::{Active, DefaultCharset};

use crate::support::*;

const README: &[u8] = b"<p align=\"center\">Widget</p>\n\n# Install\n";
const LOG_WITH_NUL: &[u8] = b"job 9\n\0step one passed\nstep two passed\n";
const FRENCH: &[u8] = "déjà vu".as_bytes();
const LATIN_1: &[u8] = b"d\xE9j\xE0 vu";
const UTF_16: &[u8] = b"\xFF\xFEh\0i\0";

#[test]
fn under_a_vague_label_the_name_chooses_the_kind_of_text() {
    assert_served(
        &guard(),
        &[
            ("/site.css", OCTETS, TEXT, "text/css"),
            ("/empty.css", OCTETS, b"", "text/css"),
            ("/a.json", "", TEXT, "application/json"),
            ("/site.webmanifest", OCTETS, TEXT, "application/json"),
            ("/a.csv", OCTETS, TEXT, "text/csv; charset=utf-8"),
            ("/a.ics", OCTETS, TEXT, &saved("text/calendar")),
            ("/a.vcf", OCTETS, FRENCH, &saved("text/vcard; charset=utf-8")),
            ("/a.yaml", OCTETS, TEXT, UTF8),
            ("/a.thing", OCTETS, TEXT, UTF8),
            ("/a.css", OCTETS, BINARY, SAVED),
            ("/a.css", OCTETS, PNG, "image/png"),
        ],
    );
}

#[test]
fn a_text_name_keeps_markup_and_stray_control_bytes_as_text() {
    assert_served(
        &guard(),
        &[
            ("/README.md", OCTETS, README, UTF8),
            ("/page.txt", "", HTML, UTF8),
            ("/App.vue", OCTETS, b"<script setup>", UTF8),
            ("/README", OCTETS, README, SAVED),
            ("/job.log", OCTETS, LOG_WITH_NUL, UTF8),
            ("/job.log", "text/plain", LOG_WITH_NUL, UTF8),
            ("/job", OCTETS, LOG_WITH_NUL, SAVED),
            ("/page.txt", "text/html", HTML, &saved("text/html")),
        ],
    );
}

#[test]
fn the_name_beats_a_label_that_a_table_of_extensions_got_wrong() {
    assert_served(
        &guard(),
        &[
            ("/a.csv", "application/vnd.ms-excel", TEXT, "text/csv; charset=utf-8"),
            ("/a.csv", "application/vnd.ms-excel", UTF_16, "text/csv; charset=utf-16le"),
            ("/a.ts", "video/mp2t", TEXT, UTF8),
            ("/a.ts", "video/vnd.dlna.mpeg-tts", TEXT, UTF8),
            ("/go.mod", "audio/x-mod", TEXT, UTF8),
            ("/main.rs", "application/rls-services+xml", TEXT, UTF8),
            ("/notes.org", "application/vnd.lotus-organizer", TEXT, UTF8),
            ("/id_rsa.pub", "application/x-mspublisher", TEXT, UTF8),
            ("/fix.patch", "application/mbox", TEXT, UTF8),
            ("/a.css", "application/x-pointplus", TEXT, "text/css"),
            ("/a.xls", "application/vnd.ms-excel", TEXT, &saved("application/vnd.ms-excel")),
            ("/encrypted.ts", "video/mp2t", BINARY, "video/mp2t"),
            ("/ca.pem", "application/x-x509-ca-cert", TEXT, &saved("application/x-x509-ca-cert")),
        ],
    );
}

#[test]
fn a_definite_label_never_becomes_css_or_json() {
    for path in ["/a.css", "/a.json"] {
        assert_served(&guard(), &[(path, "text/plain", TEXT, UTF8), (path, "image/png", TEXT, "image/png")]);
    }
}

#[test]
fn text_for_reading_is_shown_as_plain_text() {
    for label in [
        "text/markdown",
        "text/x-diff",
        "text/x-patch",
        "text/x-log",
        "application/x-yaml",
        "application/toml",
        "application/x-subrip",
        "text/x-python",
        "text/x-c++src",
        "application/x-sh",
        "application/sql",
    ] {
        assert_served(&guard(), &[("/a", label, README, UTF8), ("/a", label, LOG_WITH_NUL, UTF8)]);
    }
    assert_served(
        &guard(),
        &[
            ("/a", "text/x-log; charset=utf-16le", b"h\0i\0", "text/plain; charset=utf-16le"),
            ("/installer.sh", "application/x-sh", BINARY, &saved("application/x-sh")),
            ("/a", "text/calendar", TEXT, &saved("text/calendar")),
        ],
    );
    let trusting = guard().trust_as_passive("text/markdown").unwrap();
    assert_served(&trusting, &[("/a", "text/markdown", FRENCH, "text/markdown; charset=utf-8")]);
}

#[test]
fn text_gets_the_labels_charset_or_else_the_one_that_its_bytes_show() {
    let cut_at_the_window = format!("a{}", "é".repeat(400));
    assert_served(
        &guard(),
        &[
            ("/a", "text/plain", FRENCH, UTF8),
            ("/a", "", cut_at_the_window.as_bytes(), UTF8),
            ("/a", "text/plain", LATIN_1, "text/plain"),
            ("/a", "", UTF_16, "text/plain; charset=utf-16le"),
            ("/a", "text/plain; charset=gbk", FRENCH, "text/plain; charset=gbk"),
            ("/a", "binary/octet-stream; charset=shift_jis", TEXT, "text/plain; charset=shift_jis"),
            ("/a", "text/plain; charset=UTF-8", LATIN_1, "text/plain"),
            ("/a", "text/csv; charset=utf8", LATIN_1, "text/csv"),
            ("/a", UTF8, UTF_16, "text/plain; charset=utf-16le"),
            ("/a", "text/css", FRENCH, "text/css; charset=utf-8"),
            ("/a", "application/json", FRENCH, "application/json; charset=utf-8"),
            ("/a", "text/javascript", FRENCH, UTF8),
        ],
    );
}

#[test]
fn a_charset_that_would_garble_utf_8_gives_way() {
    for charset in ["undefined", "None", "'utf-8'", "''", "utf8mb4", "UTF_8", "us-ascii"] {
        assert_served(&guard(), &[("/a", &format!("text/plain; charset={charset}"), FRENCH, UTF8)]);
    }
    let ascii = "text/plain; charset=us-ascii";
    assert_served(
        &guard(),
        &[
            ("/a", ascii, TEXT, ascii),
            ("/a", ascii, LATIN_1, ascii),
            ("/a", "text/plain; charset=utf8mb4", LATIN_1, "text/plain"),
            ("/a", "text/plain; charset='gbk'", LATIN_1, "text/plain; charset=gbk"),
        ],
    );
}

#[test]
fn a_true_utf_8_keeps_the_labels_spelling() {
    let label = "text/plain; charset=UTF-8";
    assert_served(&guard(), &[("/", label, "é".as_bytes(), label)]);
}

#[test]
fn a_text_label_gives_way_where_neither_the_bytes_nor_the_name_are_text() {
    for label in [UTF8, "text/vnd.trolltech.linguist", "application/typescript"] {
        assert_served(&guard(), &[("/encrypted.ts", label, BINARY, SAVED), ("/a.ts", label, TEXT, UTF8)]);
    }
    for path in ["/a", "/a.log"] {
        assert_served(&guard(), &[(path, UTF8, BINARY, UTF8)]);
    }
}

#[test]
fn markup_that_is_shown_as_source_gets_a_charset_too() {
    let page = "<html>déjà vu".as_bytes();
    let shown = "text/plain; charset=utf-8 sandbox";
    assert_served(
        &guard().active(Active::Text),
        &[("/a", "text/html", page, shown), ("/a", "", page, shown)],
    );
    // A page may name its charset itself.
    assert_served(&guard().active(Active::Sandbox), &[("/a", "text/html", page, "text/html sandbox")]);
}

#[test]
fn ascii_gets_the_default_charset_if_it_is_plain_text_or_csv() {
    assert_served(&guard(), &[("/a", "text/plain", TEXT, UTF8), ("/a", "text/css", TEXT, "text/css")]);
    assert_served(
        &guard().default_charset(DefaultCharset::None),
        &[
            ("/a", "text/plain", TEXT, "text/plain"),
            ("/a.csv", OCTETS, TEXT, "text/csv"),
            ("/a", UTF8, TEXT, UTF8),
            ("/a", "text/plain", FRENCH, UTF8),
        ],
    );
}

#[test]
fn the_key_of_an_hls_stream_is_not_taken_for_text() {
    let (typed, random) = (b"0123456789abcdef", b"\x9Ak\xE1~\xC0Zq\xFFr4\xB2\x88nD\xD7+");
    assert_served(
        &guard(),
        &[
            ("/enc.key", OCTETS, typed, SAVED),
            ("/enc.key", "text/plain", typed, SAVED),
            ("/enc.key", "application/vnd.apple.keynote", typed, SAVED),
            ("/keys/7", OCTETS, random, SAVED),
            ("/keys/7", "text/plain; charset=latin1", random, "text/plain; charset=latin1"),
            ("/enc.key", OCTETS, "\u{FEFF}3456789abcdef".as_bytes(), SAVED),
            ("/enc.key", OCTETS, "\u{FEFF}3456789abcdefg".as_bytes(), UTF8),
            ("/licence.key", OCTETS, b"0123456789abcdef\n", UTF8),
            ("/a.txt", OCTETS, random, "text/plain"),
            ("/note", OCTETS, typed, UTF8),
        ],
    );
}

#[test]
fn a_utf_8_label_stands_if_most_bytes_beyond_ascii_bear_it_out() {
    let german = "Grüße aus Köln".as_bytes();
    assert_served(
        &guard(),
        &[
            ("/a", UTF8, &[german, b", caf\xE9 um drei"].concat(), UTF8),
            ("/a", "text/csv; charset=utf-8", &[b"\xA0", german].concat(), "text/csv; charset=utf-8"),
            ("/a", UTF8, b"Gr\xFC\xDFe aus K\xF6ln", "text/plain"),
            ("/a", UTF8, b"K\xC3\xB6ln, Gr\xFC\xDFe", "text/plain"),
            ("/a", UTF8, b"\x82\xB1\x82\xF1\x82\xC9\x82\xBF\x82\xCD\x90\xA2\x8AE", "text/plain"),
        ],
    );
}
