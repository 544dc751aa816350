//! Enums whose variants have names in headers, configuration and on the command line.

use core::fmt;

/// Declares an enum with `ALL`, `name` and `Display`, from one `Variant = "name"` line each.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $enum:ident { $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $enum {
            $($(#[$variant_meta])* #[doc = concat!("\n\nIts name is `", $name, "`.")] $variant,)*
        }

        impl $enum {
            /// Every variant, in the order of declaration.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];
            const NAMES: &'static [&'static str] = &[$($name),*];

            /// The name, in lower case.
            #[inline]
            pub const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl core::fmt::Display for $enum {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

pub(crate) use named_enum;

/// The text is not the name of a [`Profile`](crate::Profile) or a [`Context`](crate::Context).
///
/// ```
/// use sniffgate_engine::Context;
///
/// let error = "picture".parse::<Context>().unwrap_err();
/// assert!(error.to_string().starts_with("a context is one of: browsing, image, "));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownName {
    kind: &'static str,
    names: &'static [&'static str],
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a {} is one of: {}", self.kind, self.names.join(", "))
    }
}

impl core::error::Error for UnknownName {}

/// The index of `text` among the `names` of a `kind`, in any letter case and with any blanks around it.
pub(crate) fn position(kind: &'static str, names: &'static [&str], text: &str) -> Result<usize, UnknownName> {
    names.iter().position(|name| name.eq_ignore_ascii_case(text.trim())).ok_or(UnknownName { kind, names })
}
