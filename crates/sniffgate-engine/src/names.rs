//! Enums whose variants have names in headers, configuration and on the command line.

use core::fmt;

/// An enum that [`named_enum!`](crate::named_enum) declared, for code that handles any of them.
pub trait Named: Copy + Send + Sync + 'static {
    /// Every variant, in the order of declaration.
    const ALL: &'static [Self];
    /// The name of each variant, in the same order.
    const NAMES: &'static [&'static str];

    /// The name, in lower case.
    fn name(self) -> &'static str;

    /// The variant with this name, in any letter case and with any whitespace around it.
    fn from_name(text: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|variant| variant.name().eq_ignore_ascii_case(text.trim()))
    }
}

/// Declares an enum with `ALL`, `name`, `Display` and `FromStr`, from one `Variant = "name"` line each.
///
/// It is exported for sniffgate's other crates, and is not part of the stable API.
#[doc(hidden)]
#[macro_export]
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $enum:ident { $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        $visibility enum $enum {
            $($(#[$variant_meta])* #[doc = concat!("\n\nIts name is `", $name, "`.")] $variant,)*
        }

        impl $enum {
            /// Every variant, in the order of declaration.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The name, in lower case.
            #[inline]
            pub const fn name(self) -> &'static str {
                <Self as $crate::Named>::NAMES[self as usize]
            }
        }

        impl $crate::Named for $enum {
            const ALL: &'static [Self] = Self::ALL;
            const NAMES: &'static [&'static str] = &[$($name),*];

            fn name(self) -> &'static str {
                self.name()
            }
        }

        impl ::core::fmt::Display for $enum {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.name())
            }
        }

        impl ::core::str::FromStr for $enum {
            type Err = $crate::UnknownName;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                <Self as $crate::Named>::from_name(text).ok_or($crate::UnknownName::among::<Self>())
            }
        }
    };
}

pub(crate) use named_enum;

/// The text names no variant of an enum such as [`Profile`](crate::Profile). The message lists those that it has.
///
/// ```
/// use sniffgate_engine::Context;
///
/// let error = "picture".parse::<Context>().unwrap_err();
/// assert!(error.to_string().starts_with("expected one of: browsing, image, "));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownName(&'static [&'static str]);

impl UnknownName {
    #[doc(hidden)]
    pub fn among<T: Named>() -> Self {
        Self(T::NAMES)
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected one of: {}", self.0.join(", "))
    }
}

impl core::error::Error for UnknownName {}
