//! Forms and `aws-chunked` bodies, as clients write them. The tests of `tower-sniffgate` use this file too.

pub const FORM_LABEL: &str = "multipart/form-data; boundary=----WebKitFormBoundaryAb12";
pub const DELIMITER: &str = "------WebKitFormBoundaryAb12";

/// A part: its head without the empty line, and its content.
pub type Part = (String, Vec<u8>);

pub fn field(name: &str, value: impl AsRef<[u8]>) -> Part {
    (format!("Content-Disposition: form-data; name=\"{name}\""), value.as_ref().to_vec())
}

pub fn file(name: &str, file_name: &str, label: &str, content: &[u8]) -> Part {
    let head = format!("Content-Disposition: form-data; name=\"{name}\"; filename=\"{file_name}\"");
    (format!("{head}\r\nContent-Type: {label}"), content.to_vec())
}

pub fn form(parts: &[Part]) -> Vec<u8> {
    let mut body = Vec::new();
    for (head, content) in parts {
        body.extend([format!("{DELIMITER}\r\n{head}\r\n\r\n").as_bytes(), content, b"\r\n"].concat());
    }
    [body, format!("{DELIMITER}--\r\n").into_bytes()].concat()
}

/// `data` in chunks of `size` bytes, and then `trailers`, each with its line break.
pub fn aws_chunked(data: &[u8], size: usize, is_signed: bool, trailers: &str) -> Vec<u8> {
    let signature = if is_signed { format!(";chunk-signature={}", "5e".repeat(32)) } else { String::new() };
    let mut body = Vec::new();
    for chunk in data.chunks(size) {
        body.extend([format!("{:x}{signature}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    [body, format!("0{signature}\r\n{trailers}\r\n").into_bytes()].concat()
}
