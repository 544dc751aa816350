//! The sniffgate program.

fn main() {}
