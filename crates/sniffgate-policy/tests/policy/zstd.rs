//! The zstd decoder: it gives what the reference library does, and hostile frames cost little.

use std::{fs, process::Command};

use proptest::prelude::*;
use sniffgate_policy::{Decoder, Window};
use zstd_safe::{CCtx, CParameter, DCtx, InBuffer, OutBuffer, zstd_sys::ZSTD_EndDirective::*};

use crate::support::*;

const MAGIC: &[u8] = b"\x28\xB5\x2F\xFD";
/// The start of a frame with no flags and a window of 128 KiB.
const FRAME: &[u8] = b"\x28\xB5\x2F\xFD\0\x38";
const RAW: u32 = 0;
const RLE: u32 = 2;
const COMPRESSED: u32 = 4;
const LAST: u32 = 1;

fn block(flags: u32, size: usize, content: &[u8]) -> Vec<u8> {
    [&((size as u32) << 3 | flags).to_le_bytes()[..3], content].concat()
}

fn compressed(content: &[u8]) -> Vec<u8> {
    block(COMPRESSED, content.len(), content)
}

fn fed(body: &[u8], piece: usize) -> Decoder {
    let mut decoder = Decoder::new(b"zstd", Window::MAX).unwrap();
    body.chunks(piece).for_each(|piece| decoder.feed(piece));
    decoder
}

/// What comes out, and whether the body is broken. It must not matter how the body is cut.
#[track_caller]
fn decoded(body: &[u8]) -> (Vec<u8>, bool) {
    let [whole, cut] = [usize::MAX, 1].map(|piece| {
        let mut decoder = fed(body, piece);
        decoder.end();
        (decoder.prefix().bytes().to_vec(), decoder.is_broken())
    });
    assert!(whole == cut, "the cuts matter");
    whole
}

fn start_of(plain: &[u8]) -> Vec<u8> {
    plain[..plain.len().min(Window::MAX.get())].to_vec()
}

/// Files that give each kind of block: prose, letters without repeats, bytes that do not compress, and a run.
fn files(length: usize) -> [Vec<u8>; 4] {
    let prose = include_bytes!("../../../../LICENSE-APACHE").iter().copied().cycle().take(length).collect();
    let mut random = encode("gzip", &noise(2 * length));
    random.truncate(length);
    [prose, noise(length), random, vec![b' '; length]]
}

/// The reference library's output after each of the `pieces` has been flushed, and at the end.
fn flushed(pieces: std::slice::Chunks<'_, u8>, level: i32) -> Vec<Vec<u8>> {
    let mut encoder = CCtx::create();
    // A small window and tables keep the high levels quick.
    let sizes = [CParameter::WindowLog(17), CParameter::HashLog(12), CParameter::ChainLog(12)];
    for parameter in
        [CParameter::CompressionLevel(level), CParameter::ChecksumFlag(true)].into_iter().chain(sizes)
    {
        encoder.set_parameter(parameter).unwrap();
    }
    let steps = pieces.map(|piece| (piece, ZSTD_e_flush)).chain([(&[][..], ZSTD_e_end)]);
    let encode = |(piece, step): (&[u8], _)| {
        let mut out = Vec::with_capacity(piece.len() + 100);
        let left =
            encoder.compress_stream2(&mut OutBuffer::around(&mut out), &mut InBuffer::around(piece), step);
        assert_eq!(left, Ok(0));
        out
    };
    steps.map(encode).collect()
}

#[test]
fn a_stream_yields_all_that_was_flushed_at_once() {
    for (piece, level) in [(1, 3), (70, -5), (700, 1), (700, 9), (3000, 19)] {
        for plain in files(6000) {
            let mut decoder = fed(b"", 1);
            for (index, bytes) in flushed(plain.chunks(piece), level).iter().enumerate() {
                assert!(decoder.wants_bytes());
                decoder.feed(bytes);
                assert!(decoder.prefix().bytes() == &plain[..plain.len().min((index + 1) * piece)]);
            }
            decoder.end();
            assert!(!decoder.is_broken());
        }
    }
}

#[test]
#[ignore = "needs zstd"]
fn it_undoes_what_the_zstd_program_does() {
    let mut settings: Vec<_> = (1..=22).map(|level| format!("--ultra -{level}")).collect();
    settings.extend(
        ["--fast=7", "--long=30 --no-content-size", "--no-check", "--zstd=wlog=10", "--rsyncable -T2"]
            .map(String::from),
    );
    settings.push("--target-compressed-block-size=1340".into());
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("zstd-{}", std::process::id()));
    for plain in [0, 200, 5000, 140_000].into_iter().flat_map(files) {
        fs::write(&path, &plain).unwrap();
        for flags in &settings {
            // With the file named twice, there are two frames.
            let output = Command::new("zstd").arg("-c").args(flags.split(' ')).args([&path, &path]).output();
            let expected = (start_of(&plain.repeat(2)), false);
            assert!(decoded(&output.unwrap().stdout) == expected, "{flags} on {} bytes", plain.len());
        }
    }
    fs::remove_file(path).unwrap();
}

#[test]
fn bytes_that_did_not_compress_count_before_their_block_ends() {
    let decoder = fed(&[FRAME, &block(RAW, 100_000, PNG)].concat(), 3);
    assert_eq!(decoder.prefix().bytes(), PNG);
}

#[test]
fn literals_that_are_shared_out_unevenly_are_damage() {
    // The codes are 0 and 1, for the bytes 0 and 1. A stream's highest set bit marks its start.
    let with_streams = |streams: [u8; 4]| {
        let literals = [&b"\x86\0\x03\x80\x10\x01\0\x01\0\x01\0"[..], &streams, b"\0"].concat();
        [FRAME, &block(COMPRESSED | LAST, literals.len(), &literals)].concat()
    };
    assert_eq!(decoded(&with_streams([0b100, 0b101, 0b110, 0b111])), (vec![0, 0, 0, 1, 1, 0, 1, 1], false));
    for streams in [[0b10, 0b1001, 0b110, 0b111], [0b100, 0b101, 0b1101, 0b11]] {
        assert_eq!(decoded(&with_streams(streams)), (vec![], true));
    }
}

#[test]
fn hostile_frames_take_little_memory() {
    let (hi, end) = (block(RAW | LAST, 2, b"hi"), block(RAW | LAST, 0, b""));
    let full = || vec![b'a'; Window::MAX.get()];
    let frame = |parts: &[&[u8]]| [FRAME, &parts.concat()].concat();
    let after_a = |bytes: &[u8]| frame(&[&block(RAW, 4, b"aaaa"), &compressed(bytes)]);
    let rows: [(&str, Vec<u8>, Vec<u8>, bool); 16] = [
        ("a window of terabytes", [MAGIC, b"\0\xFF", &hi].concat().repeat(2), b"hihi".into(), false),
        ("a size of exabytes", [MAGIC, b"\xE0", &[0xFF; 8], &hi].concat(), b"hi".into(), false),
        ("runs", frame(&[&block(RLE, 128 << 10, b"a").repeat(40_000)]), full(), false),
        ("a run of literals", frame(&[&compressed(b"\xFD\xFF\xFFa\0").repeat(9000)]), full(), false),
        ("98,047 long matches", after_a(b"\0\xFF\xFF\xFF\x54\0\0\x2A\x01"), b"aaaa".into(), true),
        ("98,047 short matches", after_a(b"\0\xFF\xFF\xFF\x54\0\0\0\x01"), b"aaaa".into(), true),
        ("a block that is too long", frame(&[&block(RLE, (128 << 10) + 1, b"a")]), vec![], true),
        ("a reserved type of block", frame(&[&block(6, 0, b""), &end]), vec![], true),
        ("a reserved flag", [MAGIC, b"\x08\0", &hi].concat(), vec![], true),
        ("a dictionary", [MAGIC, b"\x01\0\x07", &hi].concat(), vec![], true),
        ("endless empty blocks", frame(&[&block(RAW, 0, b"").repeat(50_000), &hi]), vec![], true),
        ("endless empty compressed blocks", frame(&[&compressed(b"\0\0").repeat(30_000)]), vec![], true),
        ("a compressed block that yields nothing", frame(&[&compressed(b"\0\0"), &hi]), vec![], true),
        ("endless empty frames", frame(&[&block(RLE | LAST, 0, b"a")]).repeat(15_000), vec![], true),
        ("endless skippable frames", b"\x5F\x2A\x4D\x18\0\0\0\0".repeat(20_000), vec![], true),
        ("a skip of gigabytes", [&b"\x50\x2A\x4D\x18"[..], &[0xFF; 200_000]].concat(), vec![], true),
    ];
    for (what, body, plain, is_broken) in rows {
        let used = allocation_counter::measure(|| assert!(decoded(&body) == (plain, is_broken), "{what}"));
        assert!(used.bytes_max < 3 << 20, "{what}: {used:?}");
    }
}

#[test]
fn a_waiting_decoder_holds_no_more_than_it_takes_from_the_budget() {
    // As many matches as leave the largest window unfilled, and then nearly all of the largest block.
    let matches = [FRAME, &block(RAW, 4, b"aaaa"), &compressed(b"\0\x8A\xA0\x54\0\0\0\x01")].concat();
    let unfinished = [&matches[..], &block(COMPRESSED, 128 << 10, &[0; 131_000])].concat();
    let letters = flushed(noise(8100).chunks(8100), 19).remove(0);
    for body in [matches, unfinished, letters] {
        let mut decoder = None;
        let held = allocation_counter::measure(|| decoder = Some(fed(&body, 1000))).bytes_current as usize;
        assert!(decoder.is_some_and(|it| it.wants_bytes() && it.prefix().bytes().len() > 8000));

        let origin = labelled("").with("content-encoding", "zstd");
        let mut peeker = origin.peek(&guard().window(Window::MAX).decoder_memory(held).build());
        body.chunks(1000).for_each(|piece| peeker.feed(piece));
        assert!(!peeker.wants_bytes() && held < 512 << 10, "{held}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// The reference decoder overlooks some damage that ours notices. That is safe, while other bytes would not be.
    #[test]
    fn damage_causes_no_panic_and_no_other_bytes(
        (file, piece, level) in (0..4usize, 20..900usize, 1..20),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut body = flushed(files(900)[file].chunks(piece), level).concat();
        // Without a checksum, more of the damage goes unnoticed.
        body[4] &= !4;
        body.truncate(body.len() - 4);
        for (index, byte) in damage {
            *index.get_mut(&mut body) = byte;
        }
        let (ours, is_broken) = decoded(&body);
        let mut theirs = Vec::with_capacity(1 << 20);
        if DCtx::create().decompress(&mut theirs, &body).is_ok() {
            prop_assert!(theirs.starts_with(&ours) && (is_broken || ours == start_of(&theirs)));
        }
    }
}
