//! Writes and reads HTTP/1.1 messages by hand, on either end of a connection.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
};

use super::PATIENCE;

pub trait Duplex: Read + Write + Send {}
impl<T: Read + Write + Send> Duplex for T {}

/// One end of a connection.
pub struct Wire(BufReader<Box<dyn Duplex>>);

/// A request or a response.
#[derive(Clone, Debug, Default)]
pub struct Message {
    pub line: String,
    /// With names in lower case.
    pub fields: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub trailers: Vec<(String, String)>,
}

impl Message {
    /// A response's status, or 0.
    pub fn status(&self) -> u16 {
        self.target().parse().unwrap_or(0)
    }

    pub fn target(&self) -> &str {
        self.line.split(' ').nth(1).unwrap_or_default()
    }

    /// The field's lines, joined by ` | `.
    pub fn get(&self, name: &str) -> String {
        let values = self.fields.iter().filter(|(each, _)| each == name).map(|(_, value)| value.as_str());
        values.collect::<Vec<_>>().join(" | ")
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn is_sandboxed(&self) -> bool {
        self.get("content-security-policy").ends_with("; sandbox")
    }
}

impl Wire {
    pub fn new(stream: impl Duplex + 'static) -> Self {
        Self(BufReader::new(Box::new(stream)))
    }

    pub fn socket(address: SocketAddr) -> TcpStream {
        let socket = TcpStream::connect(address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_nodelay(true).unwrap();
        socket
    }

    pub fn connect(address: SocketAddr) -> Self {
        Self::new(Self::socket(address))
    }

    /// Two handles on one connection, so that one thread can write while another reads.
    pub fn pair(socket: TcpStream) -> (Self, Self) {
        socket.set_write_timeout(Some(PATIENCE)).unwrap();
        (Self::new(socket.try_clone().unwrap()), Self::new(socket))
    }

    /// Whether it all went out: the other end is free to hang up.
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        self.0.get_mut().write_all(bytes.as_ref()).and_then(|()| self.0.get_mut().flush()).is_ok()
    }

    /// Sends a request's head, with a `Host` unless `fields` has one. Each of `fields` is a whole line.
    pub fn begin(&mut self, method_and_target: &str, fields: &[&str]) -> &mut Self {
        let host =
            if fields.iter().any(|field| field.starts_with("Host:")) { "" } else { "Host: files.test\r\n" };
        let fields: String = fields.iter().map(|field| format!("{field}\r\n")).collect();
        self.send(format!("{method_and_target} HTTP/1.1\r\n{host}{fields}\r\n"));
        self
    }

    pub fn get(&mut self, target: &str) -> Message {
        self.begin(&format!("GET {target}"), &[]).response()
    }

    /// Sends a whole response with a `Content-Length`.
    pub fn reply(&mut self, status: u16, fields: &[&str], body: impl AsRef<[u8]>) {
        let (fields, body): (String, _) =
            (fields.iter().map(|field| format!("{field}\r\n")).collect(), body.as_ref());
        let head = format!("HTTP/1.1 {status} Status\r\n{fields}Content-Length: {}\r\n\r\n", body.len());
        self.send([head.as_bytes(), body].concat());
    }

    #[track_caller]
    pub fn response(&mut self) -> Message {
        self.message().expect("a whole response")
    }

    pub fn message(&mut self) -> io::Result<Message> {
        let head = self.head()?;
        self.complete(head)
    }

    pub fn head(&mut self) -> io::Result<Message> {
        Ok(Message { line: self.line()?, fields: self.fields()?, ..Message::default() })
    }

    /// Reads the body that follows `head`.
    pub fn complete(&mut self, mut head: Message) -> io::Result<Message> {
        if matches!(head.status(), 100..200 | 204 | 304) {
            return Ok(head);
        }
        if head.get("transfer-encoding") == "chunked" {
            while let size @ 1.. = usize::from_str_radix(&self.line()?, 16).map_err(io::Error::other)? {
                head.body.extend(self.exactly(size)?);
                self.line()?;
            }
            head.trailers = self.fields()?;
        } else if let Ok(length) = head.get("content-length").parse() {
            head.body = self.exactly(length)?;
        } else if head.status() != 0 {
            self.0.read_to_end(&mut head.body)?;
        }
        Ok(head)
    }

    pub fn exactly(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.0.read_exact(&mut bytes).map(|()| bytes)
    }

    /// Reads on until the other end closes or resets. False if it never does.
    pub fn is_closed(&mut self) -> bool {
        !io::copy(&mut self.0, &mut io::sink()).is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    fn line(&mut self) -> io::Result<String> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line)?;
        let line = line.strip_suffix(b"\r\n").ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(String::from_utf8_lossy(line).into_owned())
    }

    fn fields(&mut self) -> io::Result<Vec<(String, String)>> {
        let mut fields = Vec::new();
        while let Some((name, value)) = self.line()?.split_once(':') {
            fields.push((name.to_lowercase(), value.trim().to_owned()));
        }
        Ok(fields)
    }
}
