//! Identifying from a reader or a path.

use std::io::{self, ErrorKind, Read};

use sniffgate_engine::format::{Format, identify_path, identify_reader};

use crate::samples::{folder, sample};

#[test]
fn a_reader_may_give_its_bytes_in_pieces_and_is_not_read_past_the_largest_window() {
    let png = sample("red.png");
    let mut endless = (&png[..3]).chain(&png[3..]).chain(io::repeat(0)).take(u64::MAX);
    assert_eq!(identify_reader(&mut endless, None).unwrap(), Format::named("image/png"));
    assert_eq!(u64::MAX - endless.limit(), 8192);
}

#[test]
fn a_path_gives_the_bytes_and_the_name_or_an_error() {
    assert_eq!(identify_path(folder().join("red.wmv")).unwrap(), Format::named("video/x-ms-wmv"));
    assert_eq!(identify_path(folder().join("make.py")).unwrap(), None);
    assert_eq!(identify_path(folder().join("missing.png")).unwrap_err().kind(), ErrorKind::NotFound);
}
