//! Header fields on their way to and from JavaScript. A call costs more than a copy, so they cross as one
//! string, with a line for each name and each value, and a character for each byte.

use http::{HeaderMap, HeaderName, HeaderValue};
use sniffgate_policy::Edit;
use wasm_bindgen::JsError;

/// Reads names and values. Fetch allows control characters where HTTP does not. They are read as spaces, since a
/// field that the policy cannot see would go out unguarded.
pub(crate) fn parse(text: &str) -> Result<HeaderMap, JsError> {
    let mut headers = HeaderMap::new();
    let mut lines = text.split('\n');
    while let (Some(name), Some(value)) = (lines.next(), lines.next()) {
        let characters = value.chars().map(|it| if it.is_ascii_control() && it != '\t' { ' ' } else { it });
        let bytes: Vec<u8> = characters.map(u8::try_from).collect::<Result<_, _>>()?;
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::from_bytes(&bytes)) {
            headers.try_append(name, value)?;
        }
    }
    Ok(headers)
}

/// Three lines for each edit: the method of `Headers` that makes it, a field's name, and a value.
pub(crate) fn write_edits(edits: impl IntoIterator<Item = Edit>) -> String {
    let mut text = String::new();
    for edit in edits {
        let (method, name, value) = match &edit {
            Edit::Set(name, value) => ("set", name, value.as_bytes()),
            Edit::Append(name, value) => ("append", name, value.as_bytes()),
            Edit::Remove(name) => ("delete", name, &[][..]),
        };
        text.extend([method, "\n", name.as_str(), "\n"]);
        text.extend(value.iter().copied().map(char::from));
        text.push('\n');
    }
    text
}
