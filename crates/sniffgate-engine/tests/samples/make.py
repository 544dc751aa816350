"""Rebuild the sample files beside this script.

Needs ffmpeg, ImageMagick, cwebp, avifenc, cjxl, heif-enc, GNU tar, zip, zstd, 7zz, and fontTools with Brotli.
The results are kept in the tree, because encoders' output changes between versions. Every picture is red, so
that a screenshot can tell whether it was drawn. A file's extension says which format the tests expect.
"""

import bz2
import gzip
import lzma
import os
import struct
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection

FFMPEG = "ffmpeg -v error -y {} -fflags +bitexact -flags +bitexact -map_metadata -1 {}"
SILENCE = "-f lavfi -t 2 -i anullsrc=r=8000:cl=mono"
TONE = "-f lavfi -t 0.1 -i sine=r=44100"
RED = "-f lavfi -t 4 -i color=red:s=64x64:r=2"
H264 = "-g 2 -pix_fmt yuv420p -c:v libx264 -bsf:v filter_units=remove_types=6"
BARE = "-id3v2_version 0 -write_xing 0"
LONG_TITLE = "-metadata title=" + "x" * 600
TEXT = b"hello\n"

PICTURES = [
    "convert -size 64x64 xc:red -strip red.png",
    "convert red.png -strip red.jpg",
    "convert red.png -strip -interlace JPEG progressive.jpg",
    "convert red.png -strip red.gif",
    "convert red.png -strip GIF87:1987.gif",
    "convert red.png red.png -strip animated.gif",
    "convert -size 8x8 xc:red -strip BMP3:red.bmp",
    "convert -size 8x8 xc:red -strip BMP2:os2.bmp",
    "convert -size 8x8 xc:red -strip v5.bmp",
    "convert -size 16x16 xc:red -strip red.ico",
    "convert -size 8x8 xc:red -size 4x4 xc:red -strip two-sizes.ico",
    "convert -size 8x8 xc:red -strip red.tiff",
    "convert -size 8x8 xc:red -strip -define tiff:endian=msb big-endian.tiff",
    "convert -size 8x8 xc:red -strip TIFF64:bigtiff.tiff",
    "cwebp -quiet red.png -o red.webp",
    "cwebp -quiet -lossless red.png -o lossless.webp",
    "avifenc red.png red.avif",
    "avifenc red.png red.png animated.avif",
    "cjxl red.png red.jxl",
    "cjxl --container=1 red.png container.jxl",
    "heif-enc red.png -o red.heic",
]
MEDIA = [
    (RED, "-t 1 -vf hue=h=n -f apng animated.png"),
    (RED, "-t 1 -vf hue=h=n -c:v libwebp_anim animated.webp"),
    (RED, f"{H264} red.mp4"),
    (RED, f"{H264} -movflags frag_keyframe+empty_moov+default_base_moof fragmented.mp4"),
    (RED, f"{H264} -f ipod ipod.mp4"),
    (RED, f"{H264} red.mov"),
    (RED, f"{H264} red.3gp"),
    (RED, f"{H264} red.3g2"),
    (RED, "-g 2 -c:v libvpx red.webm"),
    (RED, "-g 2 -c:v libvpx red.mkv"),
    (RED, "-t 1 -c:v libtheora red.ogv"),
    (f"{SILENCE} {RED}", "-t 1 -map 0 -map 1 -c:a libopus -c:v libtheora sound-first.ogv"),
    (RED, "-t 0.5 red.avi"),
    (SILENCE, "-b:a 8k silence.mp3"),
    (SILENCE, f"-t 0.2 -b:a 8k {LONG_TITLE} long-tag.mp3"),
    (TONE, "-id3v2_version 0 -q:a 9 summary.mp3"),
    (TONE, f"{BARE} -b:a 32k 32k.mp3"),
    (TONE, f"{BARE} -t 0.03 -b:a 320k 320k.mp3"),
    (TONE, f"{BARE} -ar 22050 -b:a 16k mpeg-2.mp3"),
    (TONE, f"{BARE} -ar 8000 -b:a 8k mpeg-2.5.mp3"),
    (TONE, "-b:a 64k layer-2.mp2"),
    (TONE, "-ar 24000 -b:a 16k mpeg-2.mp2"),
    (SILENCE, "silence.aac"),
    (TONE, "-b:a 32k -write_id3v2 1 tagged.aac"),
    (SILENCE, "silence.m4a"),
    (SILENCE, "-metadata_header_padding 0 silence.flac"),
    (SILENCE, "-t 0.1 silence.wav"),
    (SILENCE, "-t 0.01 -rf64 always rf64.wav"),
    (SILENCE, "-t 0.1 silence.aiff"),
    (SILENCE, "-t 0.01 -c:a pcm_alaw compressed.aiff"),
    (SILENCE, "-c:a libvorbis vorbis.ogg"),
    (SILENCE, "-c:a libopus opus.ogg"),
    (SILENCE, "-t 0.2 -c:a flac flac.ogg"),
    (SILENCE, "-t 0.2 -c:a libspeex speex.ogg"),
    (SILENCE, "-t 0.2 -c:a libopus sound.webm"),
    (RED, f"-t 0.5 {H264} red.ts"),
    (RED, "-t 0.5 -r 25 red.mpg"),
    (RED, "-t 0.5 red.flv"),
    (RED, "-t 0.5 red.wmv"),
    (RED, "-frames:v 1 red.jp2"),
    (SILENCE, "-t 0.01 silence.caf"),
    (SILENCE, "-t 0.01 silence.au"),
    (SILENCE, "-t 0.01 silence.wv"),
    (SILENCE, "-t 0.2 -c:a libvorbis sound.mka"),
    (SILENCE, "-t 0.2 -movflags frag_keyframe+empty_moov sound.mp4"),
    (f"{SILENCE} {RED}", "-t 0.5 -map 0 -map 1 -c:a libopus -c:v libvpx sound-first.webm"),
    (f"{SILENCE} {RED}", f"-t 0.5 -map 0 -map 1 {H264} -movflags empty_moov sound-first.mp4"),
]


def run(command: str, folder: str = ".") -> None:
    subprocess.run(command.split(), check=True, cwd=folder, stdout=subprocess.DEVNULL)


def wedge(is_truetype: bool) -> FontBuilder:
    """A font whose letter A is a triangle."""
    pen = TTGlyphPen(None) if is_truetype else T2CharStringPen(600, None)
    pen.moveTo((0, 0))
    pen.lineTo((0, 700))
    pen.lineTo((500, 0))
    pen.closePath()
    names = [".notdef", "A"]
    builder = FontBuilder(1000, isTTF=is_truetype)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({65: "A"})
    if is_truetype:
        builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    else:
        builder.setupCFF("Wedge", {}, dict.fromkeys(names, pen.getCharString()), {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (600, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Wedge", "styleName": "Regular"})
    builder.setupOS2(usWinAscent=800, usWinDescent=200)
    builder.setupPost()
    return builder


def make_fonts() -> None:
    wedge(is_truetype=False).save("wedge.otf")
    font = wedge(is_truetype=True).font
    collection = TTCollection()
    collection.fonts = [font, font]
    collection.save("wedge.ttc")
    for flavor in (None, "woff", "woff2"):
        font.flavor = flavor
        font.save(f"wedge.{flavor or 'ttf'}")


def make_archives() -> None:
    here = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_bytes(TEXT)
        commands = {"hello.7z": "7zz a", "spanned.zip": "zip -X -s 64k", "hello.zst": "zstd -q -o"}
        commands["parallel.zst"] = "pzstd -q -o"
        for name, command in commands.items():
            run(f"{command} {name} a.txt", folder)
            (here / name).write_bytes(Path(folder, name).read_bytes())
    zipfile.ZipFile("empty.zip", "w").close()
    with zipfile.ZipFile("hello.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.txt"), TEXT)


def pdf() -> bytes:
    paint = b"1 0 0 rg 0 0 200 200 re f"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R>>",
        b"<</Length %d>>\nstream\n%s\nendstream" % (len(paint), paint),
    ]
    body, table = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    return body + table + b"trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(body)


def tar(name: str, dialect: int) -> bytes:
    return tarfile.TarInfo(name).tobuf(dialect) + bytes(1024)


def v7_tar() -> bytes:
    """The first dialect, which has no magic and which Python does not write."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").touch()
        run("tar --format=v7 --owner=0 --group=0 --mtime=@0 -b 1 -cf v7.tar a.txt", folder)
        return Path(folder, "v7.tar").read_bytes()


def rar_4() -> bytes:
    """An empty archive. No free encoder writes RAR."""
    blocks = [b"\x73\0\0\x0d\0" + bytes(6), b"\x7b\0\x40\x07\0"]
    return b"Rar!\x1a\x07\0" + b"".join(
        struct.pack("<H", zlib.crc32(block) & 0xFFFF) + block for block in blocks
    )


def rar_5() -> bytes:
    blocks = [b"\x03\x01\0\0", b"\x03\x05\0\0"]
    return b"Rar!\x1a\x07\x01\0" + b"".join(struct.pack("<I", zlib.crc32(block)) + block for block in blocks)


def eot(font: bytes) -> bytes:
    """Version 1, without names."""
    header = struct.pack("<III10xBBIHH", len(font), 0x10000, 0, 1, 0, 400, 0, 0x504C) + bytes(60)
    return struct.pack("<I", 4 + len(header) + len(font)) + header + font


def skeleton_page() -> bytes:
    """The first page of an Ogg Skeleton 3.0 stream."""
    packet = b"fishead\0" + struct.pack("<HHqqqq20x", 3, 0, 0, 1000, 0, 1000)
    page = bytearray(b"OggS\0\x02" + struct.pack("<qIIIBB", 0, 99, 0, 0, 1, len(packet)) + packet)
    checksum = 0
    for byte in page:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = checksum << 1 ^ (0x104C11DB7 if checksum >> 31 else 0)
    page[22:26] = struct.pack("<I", checksum)
    return bytes(page)


def assembled() -> dict[str, bytes]:
    """Files that are written by hand, or from the encoders' output."""
    movie, icon, tagged = (Path(name).read_bytes() for name in ("red.mov", "red.ico", "tagged.aac"))
    size = 'width="64" height="64"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><rect {size} fill="red"/></svg>'
    return {
        "no-ftyp.mov": movie[:4] + b"free" + movie[8:],
        "red.cur": b"\0\0\2\0" + icon[4:],
        "tagged.flac": tagged[: tagged.index(b"\xff\xf1")] + Path("silence.flac").read_bytes(),
        "skeleton.ogg": skeleton_page() + Path("opus.ogg").read_bytes(),
        "empty.mid": b"MThd\0\0\0\6\0\0\0\1\0\x60MTrk\0\0\0\4\0\xff\x2f\0",
        "wedge.eot": eot(Path("wedge.ttf").read_bytes()),
        "red.svg": svg.encode(),
        "red.pdf": pdf(),
        "blank.ps": b"%!PS-Adobe-3.0\nshowpage\n",
        "hello.gz": gzip.compress(TEXT, mtime=0),
        "hello.bz2": bz2.compress(TEXT),
        "empty.bz2": bz2.compress(b""),
        "hello.xz": lzma.compress(TEXT),
        "version-4.rar": rar_4(),
        "version-5.rar": rar_5(),
        "posix.tar": tar("a.txt", tarfile.USTAR_FORMAT),
        "gnu.tar": tar("./BMW/a-1.txt", tarfile.GNU_FORMAT),
        "spaced-name.tar": tar("My holiday, 2024/été.txt", tarfile.GNU_FORMAT),
        "v7.tar": v7_tar(),
    }


def main() -> None:
    os.chdir(Path(__file__).parent)
    for command in PICTURES + [FFMPEG.format(*parts) for parts in MEDIA]:
        run(command)
    make_fonts()
    make_archives()
    for name, data in assembled().items():
        Path(name).write_bytes(data)


if __name__ == "__main__":
    main()
