//! The length of an MPEG audio frame, which says where the next frame's header must be.

/// The length of the frame whose header starts so, unless a field has a reserved value.
///
/// Layer I is left out: nobody uses it, and its header starts like the BOM of UTF-16LE. A frame in the free
/// format has no stated bit rate, and so a length of 0 before its padding.
pub(crate) fn frame_length([sync, kind, rates]: [u8; 3]) -> Option<usize> {
    let layer = match (sync, kind) {
        (0xFF, 0xFA | 0xFB) => &MPEG_1_LAYER_3,
        (0xFF, 0xFC | 0xFD) => &MPEG_1_LAYER_2,
        (0xFF, 0xF2 | 0xF3) => &MPEG_2_LAYER_3,
        (0xFF, 0xF4 | 0xF5) => &MPEG_2_LAYER_2,
        (0xFF, 0xE2 | 0xE3) => &MPEG_2_5_LAYER_3,
        _ => return None,
    };
    let rates = usize::from(rates);
    let bits_per_second = layer.kilobits.get(rates >> 4)? * 1000;
    let hertz = layer.hertz.get((rates >> 2) & 3)?;
    Some(layer.samples / 8 * bits_per_second / hertz + ((rates >> 1) & 1))
}

/// A layer of one version of MPEG audio.
struct MpegLayer {
    samples: usize,
    kilobits: [usize; 15],
    hertz: [usize; 3],
}

const MPEG_1_LAYER_3: MpegLayer = MpegLayer {
    samples: 1152,
    kilobits: [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
    hertz: [44100, 48000, 32000],
};
const MPEG_1_LAYER_2: MpegLayer = MpegLayer {
    kilobits: [0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
    ..MPEG_1_LAYER_3
};
const MPEG_2_LAYER_3: MpegLayer = MpegLayer {
    samples: 576,
    kilobits: [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
    hertz: [22050, 24000, 16000],
};
const MPEG_2_LAYER_2: MpegLayer = MpegLayer { samples: 1152, ..MPEG_2_LAYER_3 };
const MPEG_2_5_LAYER_3: MpegLayer = MpegLayer { hertz: [11025, 12000, 8000], ..MPEG_2_LAYER_3 };
