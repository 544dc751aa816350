//! Writes the manual's table of formats from the rows, and fails if the page has another.

extern crate std;

use std::{env, format, fs, string::String, vec::Vec};

use super::{Family, Format, entry::Sign};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/formats.md");
/// All that follows this line is generated.
const MARKER: &str = "<!-- The rest of this page is generated from the engine's catalog.rs. -->\n";

#[test]
fn the_table_is_that_of_the_rows() {
    let page = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let (introduction, written) = page.split_once(MARKER).expect("the page has lost its marker");
    let tables: String = Family::ALL.iter().map(|&family| table(family)).collect();
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, [introduction, MARKER, &tables].concat()).unwrap();
    } else {
        let advice = "UPDATE_DOCS=1 cargo test -p sniffgate-engine --lib manual";
        assert!(written == tables, "docs/formats.md is stale. To regenerate it, run: {advice}");
    }
}

fn table(family: Family) -> String {
    let (initial, rest) = family.name().split_at(1);
    let title = initial.to_uppercase() + rest;
    let rows: String =
        Format::ALL.iter().filter(|format| format.family() == family).copied().map(row).collect();
    format!("\n### {title}\n\n| Format | Type | Extensions | Told by |\n|---|---|---|---|\n{rows}")
}

fn row(format: Format) -> String {
    let name = if format.is_passive() { format!("**{}**", format.name()) } else { format.name().into() };
    let extensions: Vec<_> = format.extensions().collect();
    let mut ways = Vec::new();
    for way in format.signs().iter().map(|&sign| way(sign)) {
        if !ways.contains(&way) {
            ways.push(way);
        }
    }
    format!("| {name} | `{format}` | {} | {} |\n", extensions.join(" "), ways.join(", "))
}

fn way(sign: Sign) -> String {
    let container_name = |container: Format| container.extension().to_uppercase();
    match sign {
        Sign::Proof(_) | Sign::Parsed | Sign::Magic(_) => "bytes".into(),
        Sign::On(container) => format!("built on {}", container_name(container)),
        Sign::Inside(container) => format!("name + {}", container_name(container)),
        Sign::Binary(_, b"") => "name + binary".into(),
        Sign::Text(b"") => "name + text".into(),
        Sign::Binary(..) | Sign::Text(_) | Sign::TextWith(_) => "name + mark".into(),
        Sign::Xml(_) => "name + XML".into(),
    }
}
