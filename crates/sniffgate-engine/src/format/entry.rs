//! One row of the table of formats, and the macro that declares the table.

use super::{Family, Format};

/// What is known about a [`Format`].
pub(super) struct Entry {
    pub name: &'static str,
    pub family: Family,
    /// Its well-spelt labels. It is served under the first.
    pub labels: &'static [&'static str],
    /// Its extensions, the usual one first.
    pub extensions: &'static [&'static str],
    /// Other formats' labels that may stay on its bytes.
    pub also_fits: &'static [&'static str],
    /// The containers that its bytes may prove instead of it.
    pub containers: &'static [Format],
    pub is_passive: bool,
    pub is_container: bool,
}

/// A format that no browser shows, or that can run script.
pub(super) const fn format(family: Family, name: &'static str) -> Entry {
    Entry {
        name,
        family,
        labels: &[],
        extensions: &[],
        also_fits: &[],
        containers: &[],
        is_passive: false,
        is_container: false,
    }
}

/// A format that is safe to show.
pub(super) const fn passive(family: Family, name: &'static str) -> Entry {
    Entry { is_passive: true, ..format(family, name) }
}

impl Entry {
    /// Says that other formats, not all of them in the table, are built on this one.
    pub(super) const fn container(self) -> Self {
        Self { is_container: true, ..self }
    }

    pub(super) const fn built_on(self, containers: &'static [Format]) -> Self {
        Self { containers, ..self }
    }

    pub(super) const fn fits(self, also_fits: &'static [&'static str]) -> Self {
        Self { also_fits, ..self }
    }
}

/// Makes a constant for each row, the lists `ALL` and `ENTRIES`, and the look-ups by label and by extension.
///
/// The look-ups are `match`es: they are fast, and the compiler warns of a label or extension listed twice.
macro_rules! catalog {
    ($(
        $format:ident = $entry:expr,
        labels [$($label:literal),+] $(misspelt [$($misspelt:literal),+])? extensions [$($extension:literal),+];
    )+) => {
        /// A format's place in [`ENTRIES`].
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        pub(super) enum Row { $($format),+ }

        $(pub(super) const $format: Format = Format { row: Row::$format };)+

        pub(super) const ALL: &[Format] = &[$($format),+];

        pub(super) static ENTRIES: &[Entry] =
            &[$(Entry { labels: &[$($label),+], extensions: &[$($extension),+], ..$entry }),+];

        pub(super) fn by_label(essence: &str) -> Option<Format> {
            match essence {
                $($($label)|+ $($(| $misspelt)+)? => Some($format),)+
                _ => None,
            }
        }

        pub(super) fn by_extension(extension: &str) -> Option<Format> {
            match extension {
                $($($extension)|+ => Some($format),)+
                _ => None,
            }
        }
    };
}

pub(super) use catalog;
