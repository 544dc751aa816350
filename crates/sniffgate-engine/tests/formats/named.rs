//! Formats that only a name can choose, and the files of other kinds that have the same names.

use sniffgate_engine::Window;
use sniffgate_engine::format::{Extension, Format, choose_by_name, identify};

use crate::samples::sample;
use crate::{bytes_needed, streamed};

const OLE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0\0";
const ZIP: &[u8] = b"PK\x03\x04\x14\0";
const DATA: &[u8] = &[0x03; 100];
const DXF: &[u8] = b"  0\r\nSECTION\r\n  2\r\nHEADER\r\n";

fn chosen(name: &str, bytes: &[u8]) -> Option<&'static str> {
    let extension = Extension::of(name.as_bytes())?;
    streamed(bytes, Window::CLASSIC, |prefix| choose_by_name(prefix, extension)).map(Format::essence)
}

#[test]
fn the_name_chooses_within_the_family_that_the_bytes_show() {
    let hdf5 = b"\x89HDF\r\n\x1a\n\0\0\0\0";
    for (name, bytes, essence) in [
        ("plan.DXF", DXF, "image/vnd.dxf"),
        ("re.eml", b"Received: from a\r\n", "message/rfc822"),
        ("cube.stl", b"  solid cube\n", "model/stl"),
        ("cube.stl", &[&b"solid, but binary"[..], &[0; 70]].concat(), "model/stl"),
        ("cube.obj", b"# made by a scanner\nv 0 0 0\n", "model/obj"),
        ("1abc.pdb", b"HEADER    HYDROLASE\n", "chemical/x-pdb"),
        ("ride.gpx", b"\xef\xbb\xbf<?xml version='1.0'?>\n<gpx>", "application/gpx+xml"),
        ("city.kml", b"<kml xmlns='http://www.opengis.net/kml/2.2'>", "application/vnd.google-earth.kml+xml"),
        ("parks.geojson", b"\n{\"type\": \"Feature\"}", "application/geo+json"),
        ("book.pdb", &[&[0; 60][..], b"TEXtREAd"].concat(), "application/vnd.palm"),
        ("board.gbr", b"G04 copper*\n", "application/vnd.gerber"),
        ("wine.owl", b"<?xml version='1.0'?><Ontology>", "application/owl+xml"),
        ("wine.owl", b"<?xml version='1.0'?><rdf:RDF><owl:Ontology/>", "application/rdf+xml"),
        ("show.smi", b"<smil><body>", "application/smil+xml"),
        ("plan.mpp", OLE, "application/vnd.ms-project"),
        ("ideas.xmind", ZIP, "application/vnd.xmind.workbook"),
        ("roads.gpkg", b"SQLite format 3\0", "application/geopackage+sqlite3"),
        ("set.als", &sample("hello.gz"), "application/x-ableton-live-set"),
        ("rain.nc", hdf5, "application/x-netcdf"),
        ("roads.dbf", DATA, "application/vnd.dbf"),
        ("water.sdf", b"water\n\n\n  3  2  0  0  0  0  0  0  0  0999 V2000\n", "chemical/x-mdl-sdfile"),
        ("gear.sab", b"ASM BinaryFile4\x54\x56\0\0", "application/x-sat"),
        ("tune.mod", DATA, "audio/x-mod"),
    ] {
        assert_eq!(chosen(name, bytes), Some(essence), "{name}");
    }
}

#[test]
fn an_extension_with_several_meanings_does_not_mislead() {
    for (name, bytes) in [
        ("main.obj", &b"\x64\x86\x03\0\0\0\0\0\0\0\0\0\0\0"[..]),
        ("figure.obj", b"%TGIF 4.1\n"),
        ("book.pdb", DATA),
        ("app.pdb", b"BSJB\x01\0\x01\0\0\0\0\0"),
        ("go.mod", b"module example.com/a\n"),
        ("part.nc", b"%\nG21 G90\n"),
        ("README.it", b"Leggimi, per favore\n"),
        ("level.tmx", b"<?xml version='1.0'?><map>"),
        ("aspirin.smi", b"CC(=O)OC1=CC=CC=C1C(=O)O\n"),
        ("reads.sam", b"@HD\tVN:1.6\n"),
        ("mail.hdr", b"Subject: hello\n"),
        ("symbols.ent", b"<!ENTITY a 'b'>"),
        ("host.crt", b"-----BEGIN CERTIFICATE-----\n"),
        ("bot.mrc", b"on *:TEXT:hi:#: msg # hello\n"),
        ("Info.plist", b"{ name = a; }"),
        ("trust.stl", b"A list of trust, in prose\n"),
        ("notes.tga", b"A log with a stray \0 in it is still text\n"),
        ("plan.dxf", ZIP),
        ("plan.dxf", b"<?xml version='1.0'?><plan>"),
        ("ride.gpx", DXF),
        ("plan.mpp", ZIP),
        ("a.ts", DXF),
        ("a.key", DATA),
        ("a.raw", DATA),
        ("a.map", DATA),
        ("level.data.br", DATA),
        ("java.mime", b"application/java-archive\n"),
        ("train.por", b"Bom dia a todos\n"),
        ("delays.sdf", b"(DELAYFILE (SDFVERSION \"3.0\")\n"),
        ("puzzle.sat", b"p sat 4\n(*(1 -2))\n"),
    ] {
        assert_eq!(chosen(name, bytes), None, "{name}");
    }
}

#[test]
fn identify_takes_a_name_with_a_mark_or_a_container_but_never_alone() {
    let extension = |bytes, name| identify(bytes, Some(name)).map(Format::extension);
    assert_eq!(extension(OLE, "plan.mpp"), Some("mpp"));
    assert_eq!(extension(b"ISO-10303-21;\n", "gear.stp"), Some("step"));
    assert_eq!([extension(DATA, "a.tga"), extension(DXF, "a.dxf"), extension(b"<a1>", "a.gpx")], [None; 3]);
}

#[test]
fn an_ordinary_name_waits_for_nothing() {
    for name in ["a.png", "a.pdf", "a.txt", "a.csv", "a.json", "a.docx", "a.mp4", "a.zip"] {
        let extension = Extension::of(name.as_bytes()).unwrap();
        assert_eq!(bytes_needed(DXF, |prefix| choose_by_name(prefix, extension).is_ok()), Some(0), "{name}");
    }
}
