//! MIME types: parsing, serializing and the standard's groups.

mod groups;
mod parameter;
pub(crate) mod saved_text;
mod syntax;
mod syntax_2014;

use alloc::{borrow::Cow, string::String, vec::Vec};
use core::fmt;

use self::parameter::Parameter;
use crate::bytes::slices::split_before;

pub(crate) const HTML: &str = "text/html";
pub(crate) const TEXT: &str = "text/plain";
pub(crate) const OCTET_STREAM: &str = "application/octet-stream";

/// A parsed MIME type. It borrows its input, and reads the parameters only when asked.
///
/// ```
/// use sniffgate_engine::MimeType;
///
/// let mime_type = MimeType::parse(b" Text/HTML ; Charset=\"utf-8\"; charset=gbk; odd")?;
/// assert_eq!(mime_type.essence(), "text/html");
/// assert_eq!(mime_type.parameter("charset").as_deref(), Some(&b"utf-8"[..]));
/// assert_eq!(mime_type.to_string(), "text/html;charset=utf-8");
/// assert!(mime_type.is_html() && mime_type.is_scriptable());
/// # Ok::<(), sniffgate_engine::InvalidMimeType>(())
/// ```
#[derive(Clone, Copy)]
pub struct MimeType<'a> {
    /// The type, a slash and the subtype, in the input's letter case.
    essence: &'a [u8],
    /// All that follows the subtype.
    parameters: &'a [u8],
    /// The parameters of an earlier value of the field, whose charset counts if this type has none.
    inherited: &'a [u8],
    syntax: Syntax,
}

/// The parser that read a type, which also says how to serialize it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)] // A whole word, for the same reason as the end of a `Prefix`.
enum Syntax {
    Today,
    Of2014,
}

impl<'a> MimeType<'a> {
    /// Parses by today's standard. A parameter that is not well formed is dropped, and is no error.
    #[inline(always)]
    pub fn parse(input: &'a [u8]) -> Result<Self, InvalidMimeType> {
        let (essence, parameters) = syntax::split(input)?;
        Ok(Self { essence, parameters, inherited: &[], syntax: Syntax::Today })
    }

    /// Parses by the standard of 2014, which takes nearly anything that has a slash.
    ///
    /// ```
    /// use sniffgate_engine::MimeType;
    ///
    /// let mime_type = MimeType::parse_2014(b"text/html,x; b=1; a = 2; b=3; flag")?;
    /// assert_eq!(mime_type.to_string(), r#"text/html,x;a="2";b="3";flag"#);
    /// # Ok::<(), sniffgate_engine::InvalidMimeType>(())
    /// ```
    pub fn parse_2014(input: &'a [u8]) -> Result<Self, InvalidMimeType> {
        let (essence, parameters) = syntax_2014::split(input)?;
        Ok(Self { essence, parameters, inherited: &[], syntax: Syntax::Of2014 })
    }

    /// The type, a slash and the subtype, in lower case. It is borrowed if the input has it so.
    ///
    /// Bytes over 7F, which only browsers and the parser of 2014 let through, are read as Latin-1.
    #[inline]
    pub fn essence(&self) -> Cow<'a, str> {
        lower_case(self.essence)
    }

    /// The value of the parameter called `name` in any letter case, without its quotes and escapes.
    pub fn parameter(&self, name: &str) -> Option<Cow<'a, [u8]>> {
        let is_wanted = |parameter: &Parameter<'_>| parameter.is_called(name);
        let found = match self.syntax {
            Syntax::Today => self.in_input_order().find(is_wanted),
            Syntax::Of2014 => {
                syntax_2014::parameters(self.parameters).filter(is_wanted).reduce(syntax_2014::merge)
            }
        };
        found?.value()
    }

    /// The parameters as they are serialized: each name once, in lower case, with its value.
    ///
    /// Only the parser of 2014 keeps a parameter that has no value.
    ///
    /// ```
    /// use sniffgate_engine::MimeType;
    ///
    /// let mime_type = MimeType::parse(b"audio/ogg; Codecs=opus; rate=48000")?;
    /// assert!(mime_type.parameters().map(|(name, _)| name).eq(["codecs", "rate"]));
    /// # Ok::<(), sniffgate_engine::InvalidMimeType>(())
    /// ```
    pub fn parameters(&self) -> impl Iterator<Item = (Cow<'a, str>, Option<Cow<'a, [u8]>>)> + use<'a> {
        self.distinct_parameters()
            .into_iter()
            .map(|parameter| (lower_case(parameter.name), parameter.value()))
    }

    /// Serializes by the edition that parsed the type.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut output = self.essence.to_ascii_lowercase();
        for parameter in self.distinct_parameters() {
            parameter.write(&mut output, self.syntax == Syntax::Of2014);
        }
        output
    }

    /// A type with any bytes for its `essence`, as browsers allow, and the parameters of `value`.
    pub(crate) fn from_parts(essence: &'a [u8], value: &'a [u8]) -> Self {
        let parameters = split_before(value, |byte| byte == b';').1;
        Self { essence, parameters, inherited: &[], syntax: Syntax::Today }
    }

    /// The essence in the input's letter case.
    #[inline]
    pub(crate) fn raw_essence(&self) -> &'a [u8] {
        self.essence
    }

    /// All that follows the subtype, unparsed.
    #[inline]
    pub(crate) fn raw_parameters(&self) -> &'a [u8] {
        self.parameters
    }

    /// This type, with the charset of `earlier` if it has none of its own.
    pub(crate) fn inheriting_charset(self, earlier: &Self) -> Self {
        Self { inherited: earlier.parameters, ..self }
    }

    fn distinct_parameters(&self) -> Vec<Parameter<'a>> {
        match self.syntax {
            Syntax::Today => syntax::distinct(self.in_input_order()),
            Syntax::Of2014 => syntax_2014::distinct(syntax_2014::parameters(self.parameters)),
        }
    }

    /// The parameters by today's syntax, repeats included.
    fn in_input_order(&self) -> impl Iterator<Item = Parameter<'a>> + use<'a> {
        let inherited = syntax::parameters(self.inherited).filter(|parameter| parameter.is_called("charset"));
        syntax::parameters(self.parameters).chain(inherited)
    }
}

/// The serialization, with bytes over 7F read as Latin-1.
impl fmt::Display for MimeType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_bytes().into_iter().map(char::from).collect::<String>())
    }
}

impl fmt::Debug for MimeType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MimeType(\"{}\")", self.to_bytes().escape_ascii())
    }
}

/// Types are equal when their serializations are.
impl PartialEq for MimeType<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.to_bytes() == other.to_bytes()
    }
}

impl Eq for MimeType<'_> {}

/// The input is not a MIME type. Its message says why.
///
/// ```
/// let error = sniffgate_engine::MimeType::parse(b"text/").unwrap_err();
/// assert_eq!(error.to_string(), "not a MIME type: the subtype is not a token");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidMimeType(&'static str);

impl fmt::Display for InvalidMimeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not a MIME type: {}", self.0)
    }
}

impl core::error::Error for InvalidMimeType {}

#[inline]
fn lower_case(bytes: &[u8]) -> Cow<'_, str> {
    let is_lower_case =
        bytes.iter().fold(true, |so_far, byte| so_far & byte.is_ascii() & !byte.is_ascii_uppercase());
    match str::from_utf8(bytes) {
        Ok(text) if is_lower_case => Cow::Borrowed(text),
        _ => bytes.iter().map(|byte| char::from(byte.to_ascii_lowercase())).collect(),
    }
}
