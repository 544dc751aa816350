//! The parts of a row in the table of formats, and the macro that declares the table.

use super::{Family, Format};

/// One way in which a file shows that it has a format. In a magic number, `?` stands for any byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    /// It starts with this, which no text does. That is a proof, and overrules any label.
    Proof(&'static [u8]),
    /// A function in `magic/` reads its header.
    Parsed,
    /// It is this container, which the window or the name narrows. The container's label no longer fits it.
    On(Format),
    /// It is binary data that starts with this. That suggests the format, whatever the name.
    Magic(&'static [u8]),

    // The others count only under one of the format's extensions.
    /// It is this container, and may as well pass as that.
    Inside(Format),
    /// It is binary data, with these bytes at this offset.
    Binary(u16, &'static [u8]),
    /// It is text and no markup, and opens with this after any white space.
    Text(&'static [u8]),
    /// It is text and no markup, and the window holds this.
    TextWith(&'static [u8]),
    /// It is XML, or other markup that is not HTML, and the window holds this.
    Xml(&'static [u8]),
}

/// Any binary data of no other format.
pub(super) const BINARY: Sign = Sign::Binary(0, b"");
/// Any text. It is only for an extension that nothing else has.
pub(super) const TEXT: Sign = Sign::Text(b"");
/// Any XML.
pub(super) const XML: Sign = Sign::Xml(b"<");

impl Sign {
    pub(super) fn needs_name(self) -> bool {
        matches!(self, Self::Inside(_) | Self::Binary(..) | Self::Text(_) | Self::TextWith(_) | Self::Xml(_))
    }
}

/// What kind of format a row has.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub family: Family,
    pub is_passive: bool,
    pub is_container: bool,
    pub can_be_ruled_out: bool,
}

impl Traits {
    pub(super) const fn new(family: Family, mut signs: &[Sign]) -> Self {
        let mut can_be_ruled_out = false;
        while let [sign, others @ ..] = signs {
            can_be_ruled_out |= matches!(sign, Sign::Proof(_) | Sign::Parsed | Sign::On(_));
            signs = others;
        }
        Self { family, is_passive: false, is_container: false, can_be_ruled_out }
    }

    pub(super) const fn passive(self) -> Self {
        Self { is_passive: true, ..self }
    }

    pub(super) const fn container(self) -> Self {
        Self { is_container: true, ..self }
    }
}

/// Makes a constant for each row, the list `ALL`, and a static for each column.
macro_rules! catalog {
    ($(
        $format:ident = $family:ident $(+ $quality:ident)*, $name:literal, $essence:literal,
        $extensions:literal, [$($sign:expr),+]
        $(, aliases $aliases:literal)? $(, misspelt $misspelt:literal)? $(, fits $fits:literal)?;
    )+) => {
        use super::{Family, Format, entry::{Sign, Traits}, table::{Column, packed}};

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Row { $($format),+ }

        $(pub(super) const $format: Format = Format { row: Row::$format as u16 };)+

        pub(super) const ALL: &[Format] = &[$($format),+];
        const ROWS: usize = ALL.len();

        pub(super) static ESSENCES: [&str; ROWS] = [$($essence),+];
        pub(super) static SIGNS: [&[Sign]; ROWS] = [$(&[$($sign),+]),+];
        pub(super) static TRAITS: [Traits; ROWS] =
            [$(Traits::new(Family::$family, &[$($sign),+])$(.$quality())*),+];
        pub(super) static NAMES: Column<ROWS> = packed!($($name),+);
        pub(super) static EXTENSIONS: Column<ROWS> = packed!($($extensions),+);
        pub(super) static ALIASES: Column<ROWS> = packed!($(concat!($($aliases)?)),+);
        pub(super) static MISSPELT: Column<ROWS> = packed!($(concat!($($misspelt)?)),+);
        pub(super) static ALSO_FITS: Column<ROWS> = packed!($(concat!($($fits)?)),+);
    };
}

pub(super) use catalog;
