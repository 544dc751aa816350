//! However a form or an `aws-chunked` body is cut, the verdict is the same, and a refused one is never passed whole.

use proptest::{collection::vec, prelude::*, sample::select};
use sniffgate_policy::{Protocol, UploadPolicy};

use super::{allowing, bodies::*, run_pieces};
use crate::{arbitrary::seeded, support::*};

/// Mostly a file that the policies allow, so that forms get past their first part.
fn content() -> impl Strategy<Value = Vec<u8>> {
    let start = select(vec![&PNG[..16], &PNG[..16], &JPEG[..16], TEXT, HTML, b""]);
    let scraps = select(vec![&b"\r\n"[..], b"\r", b"--", b"x", &DELIMITER.as_bytes()[..20]]);
    (start, vec(scraps, 0..6)).prop_map(|(start, scraps)| [start.to_vec(), scraps.concat()].concat())
}

fn part() -> impl Strategy<Value = Part> {
    let name = || select(vec!["a", "file", "key", "Content-Type"]);
    prop_oneof![
        (name(), content()).prop_map(|(name, content)| field(name, content)),
        (name(), select(vec!["a.txt", ""]), content())
            .prop_map(|(name, file_name, content)| file(name, file_name, OCTETS, &content)),
    ]
}

fn policy() -> impl Strategy<Value = UploadPolicy> {
    let types = || allowing(&["image/*", "text/plain"]);
    prop_oneof![
        Just(types()),
        (0..120u64).prop_map(move |limit| types().max_size(limit)),
        (0..120u64).prop_map(|limit| UploadPolicy::new().max_size(limit)),
    ]
}

/// Half of the bodies get one byte changed, or lose their end.
fn damaged(bodies: impl Strategy<Value = Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    (bodies, 0..4, any::<prop::sample::Index>(), select(&b"\r\n-\"; 0"[..])).prop_map(
        |(mut body, kind, at, byte)| {
            let at = at.index(body.len());
            match kind {
                0 => body[at] = byte,
                1 => body.truncate(at.max(1)),
                _ => {}
            }
            body
        },
    )
}

fn assert_cuts_do_not_matter(policy: &UploadPolicy, head: &str, body: &[u8]) {
    let whole = run_pieces(policy, head, Some(body.len()), &[body]);
    let in_two = (0..=body.len()).map(|at| vec![&body[..at], &body[at..]]);
    for pieces in in_two.chain([body.chunks(1).collect()]) {
        let cut = run_pieces(policy, head, Some(body.len()), &pieces);
        assert_eq!(cut.verdict, whole.verdict, "cut after {} bytes", pieces[0].len());
        assert_eq!(cut.passed == body.len(), cut.verdict.is_ok());
    }
    assert_eq!(run_pieces(policy, head, None, &[body]).verdict, whole.verdict);
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn a_form_is_cut_at_every_byte(policy in policy(), body in damaged(vec(part(), 0..4).prop_map(|parts| form(&parts)))) {
        assert_cuts_do_not_matter(&policy, &format!("POST /\ncontent-type: {FORM_LABEL}"), &body);
    }

    #[test]
    fn an_aws_chunked_body_is_cut_at_every_byte(
        policy in policy(),
        body in damaged((content(), 5..40usize, any::<bool>(), select(vec!["", "x-amz-checksum-crc32:AA==\r\n"]))
            .prop_map(|(data, size, is_signed, trailers)| aws_chunked(&data, size, is_signed, trailers))),
    ) {
        assert_cuts_do_not_matter(&policy.protocol(Protocol::S3), "PUT /a\ncontent-encoding: aws-chunked", &body);
    }

    #[test]
    fn a_file_gets_the_same_type_raw_framed_and_in_a_form(content in content(), size in 1..40usize) {
        let found = |head: &str, body: &[u8]| {
            let verdict = run_pieces(&allowing(&["image/*", "text/plain"]).protocol(Protocol::S3), head, None, &[body]).verdict;
            verdict.map_err(|refusal| refusal.essence().map(str::to_owned))
        };
        let raw = found("PUT /a", &content);
        let framed = found("PUT /a\ncontent-encoding: aws-chunked", &aws_chunked(&content, size, true, ""));
        let in_form = found(&format!("POST /\ncontent-type: {FORM_LABEL}"), &form(&[file("a", "a", OCTETS, &content)]));
        prop_assert_eq!((&framed, &in_form), (&raw, &raw));
    }
}
