//! Watches the heads of an HTTP/2 client's frames go by, for three things that h2 does not tell.
//!
//! - Whether small pieces of an upload hold much memory. h2 keeps a DATA frame as a slice of the buffer that it
//!   was read into, until the upload takes it. While an upload stalls, one byte among 16 KiB of other frames keeps
//!   all of them in memory, and flow control counts only the byte. So they are counted on their way in and out.
//! - Whether the client grants window, which shows that it is still reading.
//! - Its last stream, for a GOAWAY that hyper will not send.

/// Full windows on 128 streams come to half as many frames of the usual size.
const MANY: usize = 4096;
/// The bytes before a connection's first frame.
const PREFACE_LENGTH: usize = 24;
/// A frame's head has its length in three bytes, then its type, its flags and its stream.
const HEAD_LENGTH: usize = 9;
const DATA: u8 = 0;
const HEADERS: u8 = 1;
const GOAWAY: u8 = 7;
const WINDOW_UPDATE: u8 = 8;

pub struct Frames {
    /// As much of the next frame's head as has come.
    head: [u8; HEAD_LENGTH],
    head_length: usize,
    /// The bytes that come before the next frame.
    to_skip: usize,
    held: usize,
    uploads: usize,
    read_while_many: usize,
    has_granted: bool,
    last_stream: u32,
}

impl Frames {
    pub fn new() -> Self {
        Self {
            head: [0; HEAD_LENGTH],
            head_length: 0,
            to_skip: PREFACE_LENGTH,
            held: 0,
            uploads: 0,
            read_while_many: 0,
            has_granted: false,
            last_stream: 0,
        }
    }

    /// Takes note of the connection's next bytes.
    pub fn read(&mut self, mut bytes: &[u8]) {
        self.read_while_many = if self.held > MANY { self.read_while_many + bytes.len() } else { 0 };
        while let Some((&byte, rest)) = bytes.get(self.to_skip..).and_then(<[u8]>::split_first) {
            (bytes, self.to_skip) = (rest, 0);
            self.head[self.head_length] = byte;
            self.head_length = (self.head_length + 1) % HEAD_LENGTH;
            if self.head_length == 0 {
                let [high, middle, low, kind, _flags, stream @ ..] = self.head;
                self.to_skip = u32::from_be_bytes([0, high, middle, low]) as usize;
                match kind {
                    DATA if self.to_skip > 0 => self.held += 1,
                    // The highest bit is reserved.
                    HEADERS => {
                        self.last_stream = self.last_stream.max(u32::from_be_bytes(stream) & !(1 << 31))
                    }
                    WINDOW_UPDATE => self.has_granted = true,
                    _ => {}
                }
            }
        }
        self.to_skip -= bytes.len();
    }

    /// Whether the client has granted window since this was last asked.
    pub fn take_grant(&mut self) -> bool {
        std::mem::take(&mut self.has_granted)
    }

    /// A GOAWAY without an error, which tells the client that no later stream has been or will be looked at.
    pub fn last_goaway(&self) -> Vec<u8> {
        [&[0, 0, 8, GOAWAY, 0, 0, 0, 0, 0][..], &self.last_stream.to_be_bytes(), &[0; 4]].concat()
    }

    pub fn upload_began(&mut self) {
        self.uploads += 1;
    }

    pub fn upload_took_frame(&mut self) {
        self.held = self.held.saturating_sub(1);
    }

    pub fn upload_ended(&mut self) {
        self.uploads -= 1;
    }

    /// Whether many frames have waited while more than the connection's whole `window` went by.
    ///
    /// Ask once hyper has passed on the requests that were read.
    pub fn is_hoarding(&mut self, window: usize) -> bool {
        if self.uploads == 0 {
            // What was never taken was for streams that had ended, and h2 has dropped it.
            (self.held, self.read_while_many) = (0, 0);
        }
        self.read_while_many > window
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_with_data_are_counted_however_the_bytes_are_cut() {
        let frame =
            |kind, length| [&[0, 0, length, kind, 0, 0, 0, 0, 1][..], &vec![0; length.into()]].concat();
        let bytes =
            [vec![0; PREFACE_LENGTH], frame(DATA, 1), frame(1, 20), frame(DATA, 0), frame(DATA, 30)].concat();
        for size in 1..=bytes.len() {
            let mut frames = Frames::new();
            bytes.chunks(size).for_each(|piece| frames.read(piece));
            assert_eq!((frames.held, frames.to_skip, frames.head_length), (2, 0, 0), "in pieces of {size}");
        }
    }
}
