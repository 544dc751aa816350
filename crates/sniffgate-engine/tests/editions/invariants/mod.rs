//! What must hold for any input. The property tests and the fuzz targets both call these.

pub mod parsing;
pub mod streaming;
