//! The table of formats. A row is all that is known of one:
//!
//! ```text
//! CONSTANT = Family + passive + container, "name", "type", "extensions", [signs],
//!     aliases "labels", misspelt "labels", fits "labels";
//! ```
//!
//! | Part | Meaning |
//! |---|---|
//! | `passive` | Browsers show or play it, and run no script in it |
//! | `container` | Other formats, not all of them in the table, are built on it |
//! | type | What it is served under: the type that browsers play, else IANA's, else the usual one |
//! | extensions | The usual one first. Two rows may share one, and the first is tried first |
//! | signs | How a file shows that it has the format. See [`Sign`](super::entry::Sign) |
//! | `aliases` | Other labels of its own, which stay on a file |
//! | `misspelt` | Labels that are replaced by its type |
//! | `fits` | Other formats' labels that may stay on its bytes |
//!
//! After a change, bring the manual's table up to date:
//!
//! ```text
//! UPDATE_DOCS=1 cargo test -p sniffgate-engine --lib manual
//! ```

use super::entry::{
    BINARY,
    Sign::{Binary, Inside, Magic, On, Parsed, Proof, Text, TextWith, Xml},
    TEXT, XML, catalog,
};

catalog! {
    // Images that browsers show, or that phones write.

    PNG = Image + passive, "PNG image", "image/png", "png apng", [Proof(b"\x89PNG\r\n\x1A\n")],
        aliases "image/apng", misspelt "image/x-png image/vnd.mozilla.apng application/png application/x-png";
    JPEG = Image + passive, "JPEG image", "image/jpeg", "jpg jpeg jpe jfif jif pjpeg pjp jfi", [Parsed],
        misspelt "image/jpg image/jpe image/pjpeg image/jfif image/x-jpeg image/x-jpg application/jpeg \
            application/jpg application/x-jpg";
    GIF = Image + passive, "GIF image", "image/gif", "gif", [Parsed], misspelt "image/x-gif";
    WEBP = Image + passive, "WebP image", "image/webp", "webp", [Parsed], misspelt "image/x-webp";
    AVIF = Image + passive, "AVIF image", "image/avif", "avif avifs", [Parsed, On(HEIF)],
        misspelt "image/avif-sequence";
    HEIC = Image + passive, "HEIC image", "image/heic", "heic heics", [Parsed, On(HEIF)],
        aliases "image/heic-sequence", misspelt "image/x-heic", fits "image/heif image/heif-sequence";
    // HEIF whose brands do not name its codec.
    HEIF = Image + passive + container, "HEIF image", "image/heif", "heif heifs hif", [Parsed],
        aliases "image/heif-sequence", misspelt "image/x-heif";
    JPEG_XL = Image + passive, "JPEG XL image", "image/jxl", "jxl",
        [Proof(b"\0\0\0\x0CJXL \r\n\x87\n"), Parsed], misspelt "image/jpegxl image/jpeg-xl";
    JPEG_2000 = Image + passive + container, "JPEG 2000 image", "image/jp2", "jp2 jpf jpx", [Parsed],
        aliases "image/jpx", misspelt "image/jpeg2000 image/x-jp2";
    BMP = Image + passive, "BMP image", "image/bmp", "bmp dib", [Parsed],
        misspelt "image/x-bmp image/x-ms-bmp image/ms-bmp image/x-windows-bmp image/x-bitmap";
    ICO = Image + passive, "Windows icon", "image/x-icon", "ico cur", [Parsed],
        aliases "image/vnd.microsoft.icon", misspelt "image/ico image/icon image/x-ico image/x-win-bitmap";
    TIFF = Image + passive + container, "TIFF image", "image/tiff", "tif tiff",
        [Proof(b"II+\0\x08\0\0\0"), Proof(b"MM\0+\0\x08\0\0"), Parsed],
        misspelt "image/tif image/x-tiff image/x-tif";
    SVG = Image, "SVG image", "image/svg+xml", "svg svgz", [Parsed], misspelt "image/svg image/svg-xml";

    // Camera RAW.

    DNG = Image, "DNG raw photo", "image/x-adobe-dng", "dng", [Parsed, On(TIFF), On(OTHER_RAW)],
        misspelt "image/dng image/x-dng";
    CR2 = Image, "Canon CR2 raw photo", "image/x-canon-cr2", "cr2", [Parsed, On(TIFF)], misspelt "image/cr2";
    CR3 = Image, "Canon CR3 raw photo", "image/x-canon-cr3", "cr3", [Parsed], misspelt "image/cr3";
    NEF = Image, "Nikon raw photo", "image/x-nikon-nef", "nef", [On(TIFF), On(OTHER_RAW)],
        misspelt "image/nef";
    ARW = Image, "Sony raw photo", "image/x-sony-arw", "arw", [On(TIFF), On(OTHER_RAW)], misspelt "image/arw";
    PEF = Image, "Pentax raw photo", "image/x-pentax-pef", "pef", [On(TIFF), On(OTHER_RAW)];
    ORF = Image, "Olympus raw photo", "image/x-olympus-orf", "orf",
        [Proof(b"IIRO\x08\0\0\0"), Proof(b"IIRS\x08\0\0\0"), Proof(b"MMOR\0\0\0\x08")];
    RW2 = Image, "Panasonic raw photo", "image/x-panasonic-rw2", "rw2 rwl",
        [Proof(b"IIU\0\x18\0\0\0"), Proof(b"IIU\0\x08\0\0\0")], aliases "image/x-panasonic-raw";
    RAF = Image, "Fujifilm raw photo", "image/x-fuji-raf", "raf", [Parsed], aliases "image/x-fujifilm-raf";
    OTHER_RAW = Image + container, "raw photo", "image/x-dcraw", "raw", [Parsed, On(TIFF)];

    // Images that need a program of their own.

    PSD = Image, "Photoshop image", "image/vnd.adobe.photoshop", "psd psb",
        [Proof(b"8BPS\0\x01\0\0"), Proof(b"8BPS\0\x02\0\0")],
        misspelt "image/psd image/x-psd image/photoshop image/x-photoshop application/photoshop \
            application/x-photoshop application/psd";
    XCF = Image, "GIMP image", "image/x-xcf", "xcf", [Proof(b"gimp xcf ????\0")], misspelt "image/xcf";
    KRITA = Image, "Krita image", "application/x-krita", "kra krz", [On(ZIP)];
    OPEN_RASTER = Image, "OpenRaster image", "image/openraster", "ora", [On(ZIP)];
    ILLUSTRATOR = Image, "Illustrator drawing", "application/illustrator", "ai",
        [On(PDF), Inside(POSTSCRIPT)], aliases "application/vnd.adobe.illustrator",
        fits "application/pdf application/postscript";
    JPEG_XR = Image, "JPEG XR image", "image/jxr", "jxr wdp hdp", [Proof(b"II\xBC\x01???\0")],
        aliases "image/vnd.ms-photo";
    EXR = Image, "OpenEXR image", "image/x-exr", "exr", [Proof(b"v/1\x01\x02")], aliases "image/aces";
    DDS = Image, "DirectDraw texture", "image/vnd.ms-dds", "dds", [Proof(b"DDS \x7C\0\0\0")],
        misspelt "image/x-dds";
    KTX2 = Image, "KTX 2 texture", "image/ktx2", "ktx2", [Proof(b"\xABKTX 20\xBB\r\n\x1A\n")];
    ICNS = Image, "Apple icon", "image/x-icns", "icns", [Proof(b"icns\0")], misspelt "image/icns";
    WMF = Image, "Windows metafile", "image/wmf", "wmf",
        [Proof(b"\xD7\xCD\xC6\x9A\0\0"), Binary(0, b"\x01\0\x09\0\0")],
        aliases "image/x-wmf application/x-msmetafile";
    NETPBM = Image, "Netpbm image", "image/x-portable-anymap", "pnm", [Parsed];
    PBM = Image, "Netpbm bitmap", "image/x-portable-bitmap", "pbm", [Parsed, On(NETPBM)],
        fits "image/x-portable-anymap";
    PGM = Image, "Netpbm grey map", "image/x-portable-graymap", "pgm", [Parsed, On(NETPBM)],
        fits "image/x-portable-anymap";
    PPM = Image, "Netpbm pixel map", "image/x-portable-pixmap", "ppm", [Parsed, On(NETPBM)],
        fits "image/x-portable-anymap";
    PAM = Image, "Netpbm arbitrary map", "image/x-portable-arbitrarymap", "pam", [Parsed, On(NETPBM)],
        fits "image/x-portable-anymap";
    DICOM = Image, "DICOM image", "application/dicom", "dcm dicom", [Parsed, On(TIFF)];

    // Video. The window does not always show whether a picture comes with the sound, so either label fits.

    MP4 = Video + passive + container, "MP4 video", "video/mp4", "mp4 m4v m4s f4v f4p mp4v mpg4 lrv",
        [Parsed],
        misspelt "video/x-m4v video/m4v video/x-mp4 video/mpeg4 application/mp4 video/mp4v-es \
            video/iso.segment video/x-f4v";
    QUICKTIME = Video + passive + container, "QuickTime video", "video/quicktime", "mov qt mqv", [Parsed],
        misspelt "video/x-quicktime video/mov", fits "video/mp4 audio/mp4";
    THREE_GP = Video + passive + container, "3GP video", "video/3gpp", "3gp 3gpp 3ga", [Parsed],
        aliases "audio/3gpp", misspelt "video/3gp", fits "video/3gpp2 audio/3gpp2 video/mp4";
    THREE_G2 = Video + passive + container, "3G2 video", "video/3gpp2", "3g2 3gpp2 3gp2", [Parsed],
        aliases "audio/3gpp2", misspelt "video/3g2", fits "video/3gpp audio/3gpp video/mp4";
    WEBM = Video + passive + container, "WebM video", "video/webm", "webm", [Parsed], misspelt "video/x-webm";
    // Browsers record Matroska and call it WebM.
    MATROSKA = Video + passive + container, "Matroska video", "video/x-matroska", "mkv mk3d", [Parsed],
        misspelt "video/matroska video/mkv video/x-mkv application/x-matroska", fits "video/webm audio/webm";
    OGG_VIDEO = Video + passive + container, "Ogg video", "video/ogg", "ogv ogm", [Parsed, On(OGG)],
        misspelt "video/x-ogg video/ogv video/x-theora+ogg video/x-ogm+ogg", fits "application/ogg audio/ogg";
    // Ogg in which no known codec was seen.
    OGG = Video + passive + container, "Ogg stream", "application/ogg", "ogx", [Parsed],
        misspelt "application/x-ogg";
    AVI = Video + passive, "AVI video", "video/x-msvideo", "avi divx", [Parsed],
        misspelt "video/avi video/x-avi video/msvideo video/vnd.avi";
    MPEG_TS = Video + passive + container, "MPEG transport stream", "video/mp2t", "ts m2ts mts m2t", [Parsed],
        misspelt "video/vnd.dlna.mpeg-tts video/mpegts video/x-mpegts";
    MPEG = Video + passive + container, "MPEG video", "video/mpeg", "mpg mpeg mpe m1v m2v vob", [Parsed],
        misspelt "video/mpg video/x-mpeg video/mp2p video/mpeg-system video/x-mpeg2";
    FLV = Video + passive, "Flash video", "video/x-flv", "flv", [Proof(b"FLV\x01?\0\0\0")],
        misspelt "video/flv";
    ASF = Video + passive + container, "Windows Media stream", "video/x-ms-asf", "asf",
        [Proof(b"\x30\x26\xB2\x75\x8E\x66\xCF\x11")], aliases "application/vnd.ms-asf";
    WMV = Video + passive, "Windows Media video", "video/x-ms-wmv", "wmv", [On(ASF)], misspelt "video/wmv",
        fits "video/x-ms-asf";
    HLS = Video + passive, "HLS playlist", "application/vnd.apple.mpegurl", "m3u8 m3u", [Parsed],
        aliases "application/x-mpegurl audio/mpegurl audio/x-mpegurl",
        misspelt "application/mpegurl application/m3u8 video/x-mpegurl video/m3u8 audio/m3u";

    // Audio.

    // Android's recorders write 3GP and call it M4A.
    M4A = Audio + passive + container, "M4A audio", "audio/mp4", "m4a m4b m4p m4r f4a f4b",
        [Parsed, On(MP4), On(THREE_GP), On(THREE_G2)],
        misspelt "audio/x-m4a audio/m4a audio/x-m4b audio/m4b audio/x-mp4 audio/mp4a-latm audio/m4p \
            audio/x-m4p audio/x-m4r audio/mp4a", fits "video/mp4";
    WEBM_AUDIO = Audio + passive + container, "WebM audio", "audio/webm", "weba", [Parsed, On(WEBM)],
        misspelt "audio/x-webm audio/weba", fits "video/webm";
    MATROSKA_AUDIO = Audio + passive + container, "Matroska audio", "audio/x-matroska", "mka",
        [Parsed, On(MATROSKA)], misspelt "audio/matroska audio/mka",
        fits "video/x-matroska video/webm audio/webm";
    OGG_AUDIO = Audio + passive + container, "Ogg audio", "audio/ogg", "ogg oga opus spx", [Parsed, On(OGG)],
        misspelt "audio/x-ogg audio/oga audio/opus audio/vorbis audio/x-vorbis+ogg audio/x-opus+ogg \
            audio/x-flac+ogg audio/x-speex+ogg audio/x-vorbis audio/x-speex",
        fits "application/ogg video/ogg";
    WMA = Audio + passive, "Windows Media audio", "audio/x-ms-wma", "wma", [On(ASF)], misspelt "audio/wma",
        fits "video/x-ms-asf";
    MP3 = Audio + passive, "MP3 audio", "audio/mpeg", "mp3 mp2 mpga mp1 m2a", [Parsed],
        misspelt "audio/mp3 audio/x-mp3 audio/x-mpeg audio/mpeg3 audio/x-mpeg3 audio/x-mpeg-3 audio/mpg \
            audio/x-mpg audio/mp2 audio/x-mp2";
    AAC = Audio + passive, "AAC audio", "audio/aac", "aac adts", [Parsed],
        misspelt "audio/x-aac audio/aacp audio/x-hx-aac-adts audio/vnd.dlna.adts";
    FLAC = Audio + passive, "FLAC audio", "audio/flac", "flac", [Parsed],
        misspelt "audio/x-flac application/x-flac";
    WAV = Audio + passive, "WAV audio", "audio/wav", "wav", [Parsed],
        misspelt "audio/x-wav audio/wave audio/x-wave audio/vnd.wave audio/x-pn-wav";
    AIFF = Audio + passive, "AIFF audio", "audio/x-aiff", "aiff aif aifc", [Parsed], aliases "audio/aiff",
        misspelt "audio/aif audio/x-aifc";
    MIDI = Audio + passive, "MIDI music", "audio/midi", "mid midi kar", [Proof(b"MThd\0\0\0\x06")],
        misspelt "audio/x-midi audio/mid audio/x-mid";
    AMR = Audio + passive, "AMR audio", "audio/amr", "amr", [Parsed], misspelt "audio/x-amr audio/amr-nb";
    AMR_WB = Audio + passive, "AMR-WB audio", "audio/amr-wb", "awb", [Parsed], misspelt "audio/x-amr-wb",
        fits "audio/amr";
    CAF = Audio + passive, "Core Audio", "audio/x-caf", "caf", [Proof(b"caff\0\x01\0\0")],
        misspelt "audio/caf";
    AU = Audio + passive, "Sun audio", "audio/basic", "au snd", [Proof(b".snd\0\0")], misspelt "audio/x-au";
    AC3 = Audio + passive, "Dolby Digital audio", "audio/ac3", "ac3 eac3", [Parsed],
        aliases "audio/x-ac3 audio/eac3", misspelt "audio/vnd.dolby.dd-raw";
    WAVPACK = Audio + passive, "WavPack audio", "audio/x-wavpack", "wv", [Proof(b"wvpk???\0")],
        misspelt "audio/wavpack";

    // Fonts.

    WOFF = Font + passive, "WOFF font", "font/woff", "woff", [Parsed],
        misspelt "font/x-woff application/font-woff application/x-font-woff application/x-woff";
    WOFF2 = Font + passive, "WOFF2 font", "font/woff2", "woff2", [Parsed],
        misspelt "application/font-woff2 application/x-font-woff2";
    // OpenType fonts may have TrueType outlines.
    TTF = Font + passive, "TrueType font", "font/ttf", "ttf", [Parsed],
        misspelt "font/sfnt font/truetype application/font-sfnt application/font-ttf \
            application/x-font-ttf application/x-font-truetype", fits "font/otf";
    OTF = Font + passive, "OpenType font", "font/otf", "otf", [Parsed],
        misspelt "font/opentype application/font-otf application/x-font-otf application/x-font-opentype \
            application/vnd.ms-opentype";
    FONT_COLLECTION = Font + passive, "font collection", "font/collection", "ttc otc", [Parsed],
        misspelt "font/ttc application/x-font-ttc";
    EOT = Font + passive, "Embedded OpenType font", "application/vnd.ms-fontobject", "eot", [Parsed],
        misspelt "font/eot";

    // Documents.

    PDF = Document + passive + container, "PDF document", "application/pdf", "pdf", [Parsed],
        misspelt "application/x-pdf application/acrobat application/vnd.pdf text/pdf text/x-pdf image/pdf";
    WEBVTT = Document + passive, "WebVTT captions", "text/vtt", "vtt webvtt", [Parsed],
        misspelt "text/webvtt text/x-vtt application/x-webvtt";
    POSTSCRIPT = Document + container, "PostScript document", "application/postscript", "ps eps epsf epsi",
        [Proof(b"\xC5\xD0\xD3\xC6???\0"), Parsed];
    RTF = Document, "RTF document", "application/rtf", "rtf", [Parsed, Text(b"{\\rtf")], aliases "text/rtf",
        misspelt "application/x-rtf";
    DJVU = Document, "DjVu document", "image/vnd.djvu", "djvu djv", [Parsed],
        aliases "image/vnd.djvu+multipage", misspelt "image/x-djvu";
    EPUB = Document, "EPUB book", "application/epub+zip", "epub", [On(ZIP)], misspelt "application/epub";
    MOBI = Document, "Mobipocket book", "application/x-mobipocket-ebook", "mobi azw azw3 prc",
        [Parsed, Binary(60, b"TEXtREAd")],
        aliases "application/vnd.amazon.ebook application/vnd.amazon.mobi8-ebook";
    COMIC_ZIP = Document, "comic book", "application/vnd.comicbook+zip", "cbz", [On(ZIP)],
        aliases "application/x-cbz";
    COMIC_RAR = Document, "comic book", "application/vnd.comicbook-rar", "cbr", [On(RAR)],
        aliases "application/x-cbr";
    XPS = Document, "XPS document", "application/vnd.ms-xpsdocument", "xps oxps", [On(ZIP)],
        aliases "application/oxps";
    PAGES = Document, "Pages document", "application/vnd.apple.pages", "pages", [On(ZIP)],
        aliases "application/x-iwork-pages-sffpages";
    NUMBERS = Document, "Numbers spreadsheet", "application/vnd.apple.numbers", "numbers", [On(ZIP)],
        aliases "application/x-iwork-numbers-sffnumbers";
    KEYNOTE = Document, "Keynote presentation", "application/vnd.apple.keynote", "key", [On(ZIP)],
        aliases "application/x-iwork-keynote-sffkey";

    // Microsoft Office before 2007, and the container that it uses.

    OLE = Document + container, "OLE compound file", "application/x-ole-storage", "ole cfb",
        [Proof(b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1")], aliases "application/x-cfb application/vnd.ms-office",
        misspelt "application/cdfv2";
    DOC = Document, "Word document", "application/msword", "doc dot",
        [On(OLE), Binary(0, b"\xDB\xA5\x2D\0"), Binary(0, b"\xFE\x37")],
        misspelt "application/vnd.ms-word application/vnd.msword application/x-msword application/doc";
    XLS = Document, "Excel workbook", "application/vnd.ms-excel", "xls xlt xla xlm xlc xlw",
        [On(OLE), Binary(0, b"\x09")],
        misspelt "application/msexcel application/x-msexcel application/x-ms-excel application/excel \
            application/x-excel application/xls application/vnd.msexcel";
    PPT = Document, "PowerPoint presentation", "application/vnd.ms-powerpoint", "ppt pps pot ppa", [On(OLE)],
        misspelt "application/mspowerpoint application/powerpoint application/x-mspowerpoint";
    MSG = Document, "Outlook message", "application/vnd.ms-outlook", "msg oft", [On(OLE)];
    VSD = Document, "Visio drawing", "application/vnd.visio", "vsd vss vst", [On(OLE)];
    PUBLISHER = Document, "Publisher document", "application/vnd.ms-publisher", "pub", [On(OLE)],
        aliases "application/x-mspublisher";

    // Office Open XML. A file with a password is wrapped in OLE.

    DOCX = Document, "Word document",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx", [On(ZIP), On(OLE)];
    DOTX = Document, "Word template",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.template", "dotx", [On(ZIP), On(OLE)];
    DOCM = Document, "Word document with macros", "application/vnd.ms-word.document.macroenabled.12", "docm",
        [On(ZIP), On(OLE)];
    DOTM = Document, "Word template with macros", "application/vnd.ms-word.template.macroenabled.12", "dotm",
        [On(ZIP), On(OLE)];
    XLSX = Document, "Excel workbook", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "xlsx", [On(ZIP), On(OLE)];
    XLTX = Document, "Excel template", "application/vnd.openxmlformats-officedocument.spreadsheetml.template",
        "xltx", [On(ZIP), On(OLE)];
    XLSM = Document, "Excel workbook with macros", "application/vnd.ms-excel.sheet.macroenabled.12", "xlsm",
        [On(ZIP), On(OLE)];
    XLTM = Document, "Excel template with macros", "application/vnd.ms-excel.template.macroenabled.12",
        "xltm", [On(ZIP), On(OLE)];
    XLSB = Document, "binary Excel workbook", "application/vnd.ms-excel.sheet.binary.macroenabled.12", "xlsb",
        [On(ZIP), On(OLE)];
    XLAM = Document, "Excel add-in", "application/vnd.ms-excel.addin.macroenabled.12", "xlam",
        [On(ZIP), On(OLE)];
    PPTX = Document, "PowerPoint presentation",
        "application/vnd.openxmlformats-officedocument.presentationml.presentation", "pptx",
        [On(ZIP), On(OLE)];
    PPSX = Document, "PowerPoint slide show",
        "application/vnd.openxmlformats-officedocument.presentationml.slideshow", "ppsx", [On(ZIP), On(OLE)];
    POTX = Document, "PowerPoint template",
        "application/vnd.openxmlformats-officedocument.presentationml.template", "potx", [On(ZIP), On(OLE)];
    PPTM = Document, "PowerPoint presentation with macros",
        "application/vnd.ms-powerpoint.presentation.macroenabled.12", "pptm", [On(ZIP), On(OLE)];
    PPSM = Document, "PowerPoint slide show with macros",
        "application/vnd.ms-powerpoint.slideshow.macroenabled.12", "ppsm", [On(ZIP), On(OLE)];
    VSDX = Document, "Visio drawing", "application/vnd.ms-visio.drawing", "vsdx", [On(ZIP), On(OLE)],
        aliases "application/vnd.visio2013";

    // OpenDocument, and the formats of OpenOffice.org 1 before it.

    ODT = Document, "OpenDocument text", "application/vnd.oasis.opendocument.text", "odt", [On(ZIP)];
    OTT = Document, "OpenDocument text template", "application/vnd.oasis.opendocument.text-template", "ott",
        [On(ZIP)];
    ODM = Document, "OpenDocument master document", "application/vnd.oasis.opendocument.text-master", "odm",
        [On(ZIP)];
    ODS = Document, "OpenDocument spreadsheet", "application/vnd.oasis.opendocument.spreadsheet", "ods",
        [On(ZIP)];
    OTS = Document, "OpenDocument spreadsheet template",
        "application/vnd.oasis.opendocument.spreadsheet-template", "ots", [On(ZIP)];
    ODP = Document, "OpenDocument presentation", "application/vnd.oasis.opendocument.presentation", "odp",
        [On(ZIP)];
    OTP = Document, "OpenDocument presentation template",
        "application/vnd.oasis.opendocument.presentation-template", "otp", [On(ZIP)];
    ODG = Document, "OpenDocument drawing", "application/vnd.oasis.opendocument.graphics", "odg", [On(ZIP)];
    OTG = Document, "OpenDocument drawing template", "application/vnd.oasis.opendocument.graphics-template",
        "otg", [On(ZIP)];
    ODC = Document, "OpenDocument chart", "application/vnd.oasis.opendocument.chart", "odc", [On(ZIP)];
    ODF = Document, "OpenDocument formula", "application/vnd.oasis.opendocument.formula", "odf", [On(ZIP)];
    ODB = Document, "OpenDocument database", "application/vnd.oasis.opendocument.base", "odb", [On(ZIP)];
    SXW = Document, "OpenOffice.org text", "application/vnd.sun.xml.writer", "sxw", [On(ZIP)];
    SXC = Document, "OpenOffice.org spreadsheet", "application/vnd.sun.xml.calc", "sxc", [On(ZIP)];
    SXI = Document, "OpenOffice.org presentation", "application/vnd.sun.xml.impress", "sxi", [On(ZIP)];

    // Archives are downloaded under any label, so every well-known one may stay. Tools that go by the
    // file name give tar's to `.tar.gz` and its like too.

    ZIP = Archive + container, "ZIP archive", "application/zip", "zip zipx",
        [Proof(b"PK\x03\x04"), Proof(b"PK\x05\x06\0\0"), Proof(b"PK\x07\x08PK\x03\x04"),
            Proof(b"PK00PK\x03\x04")],
        aliases "application/x-zip-compressed application/x-zip application/zip-compressed";
    GZIP = Archive + container, "gzip archive", "application/gzip", "gz tgz gzip", [Parsed],
        aliases "application/x-gzip application/x-gunzip application/gzip-compressed \
            application/x-gzip-compressed", fits "application/x-tar";
    BZIP2 = Archive + container, "bzip2 archive", "application/x-bzip2", "bz2 tbz2 tbz", [Parsed],
        aliases "application/x-bzip application/bzip2", fits "application/x-tar";
    XZ = Archive + container, "xz archive", "application/x-xz", "xz txz", [Proof(b"\xFD7zXZ\0")],
        fits "application/x-tar";
    ZSTD = Archive + container, "Zstandard archive", "application/zstd", "zst tzst", [Parsed],
        aliases "application/x-zstd", fits "application/x-tar";
    LZ4 = Archive + container, "LZ4 archive", "application/x-lz4", "lz4", [Proof(b"\x04\x22\x4D\x18")],
        fits "application/x-tar";
    LZIP = Archive + container, "lzip archive", "application/lzip", "lz", [Proof(b"LZIP\x01")],
        aliases "application/x-lzip", fits "application/x-tar";
    SEVEN_ZIP = Archive + container, "7z archive", "application/x-7z-compressed", "7z",
        [Proof(b"7z\xBC\xAF\x27\x1C")];
    RAR = Archive + container, "RAR archive", "application/x-rar-compressed", "rar",
        [Proof(b"RE~^\x07\0"), Proof(b"Rar!\x1A\x07\0"), Proof(b"Rar!\x1A\x07\x01\0")],
        aliases "application/vnd.rar application/x-rar";
    TAR = Archive + container, "tar archive", "application/x-tar", "tar gtar", [Parsed],
        aliases "application/tar";
    CPIO = Archive, "cpio archive", "application/x-cpio", "cpio", [Parsed];
    CAB = Archive + container, "cabinet archive", "application/vnd.ms-cab-compressed", "cab msu",
        [Proof(b"MSCF\0\0\0\0")];
    WARC = Archive, "web archive", "application/warc", "warc", [Parsed, Text(b"WARC/")];

    // Packages. They are archives, which a browser saves and never runs.

    APK = Archive, "Android app", "application/vnd.android.package-archive", "apk", [On(ZIP)];
    AAR = Archive, "Android library", "application/x-android-archive", "aar", [On(ZIP)];
    JAR = Archive, "Java archive", "application/java-archive", "jar war ear", [On(ZIP)],
        aliases "application/x-java-archive application/x-jar";
    XPI = Archive, "Firefox extension", "application/x-xpinstall", "xpi", [On(ZIP)];
    PASS = Archive, "Wallet pass", "application/vnd.apple.pkpass", "pkpass", [On(ZIP)];
    MSI = Archive, "Windows installer", "application/x-msi", "msi msp mst msm", [On(OLE)],
        aliases "application/x-ms-installer application/x-windows-installer";
    DEB = Archive, "Debian package", "application/vnd.debian.binary-package", "deb udeb", [Parsed],
        aliases "application/x-deb application/x-debian-package";
    RPM = Archive, "RPM package", "application/x-rpm", "rpm",
        [Proof(b"\xED\xAB\xEE\xDB\x03\0"), Proof(b"\xED\xAB\xEE\xDB\x04\0")],
        aliases "application/x-redhat-package-manager";

    // Programs.

    ELF = Program + container, "ELF program", "application/x-executable", "elf so", [Parsed],
        aliases "application/x-elf application/x-pie-executable application/x-sharedlib \
            application/x-object";
    PE = Program + container, "Windows program", "application/vnd.microsoft.portable-executable",
        "exe dll scr efi", [Parsed],
        aliases "application/x-msdownload application/x-msdos-program application/x-dosexec \
            application/x-ms-dos-executable";
    MACH_O = Program, "Mach-O program", "application/x-mach-binary", "dylib", [Parsed];
    WASM = Program, "WebAssembly program", "application/wasm", "wasm",
        [Proof(b"\0asm\x01\0\0\0"), Proof(b"\0asm\x0D\0\x01\0")];
    JAVA_CLASS = Program, "Java class", "application/java-vm", "class", [Parsed],
        aliases "application/x-java-applet application/x-java";
    DEX = Program, "Dalvik program", "application/vnd.android.dex", "dex", [Proof(b"dex\n0??\0")];
    FLASH = Program, "Flash program", "application/x-shockwave-flash", "swf", [Parsed],
        aliases "application/vnd.adobe.flash.movie";

    // 3D models and technical drawings.

    GLB = Model + container, "glTF model", "model/gltf-binary", "glb",
        [Proof(b"glTF\x01\0\0\0"), Proof(b"glTF\x02\0\0\0")];
    USDZ = Model, "USDZ model", "model/vnd.usdz+zip", "usdz", [On(ZIP)],
        aliases "model/vnd.pixar.usd model/usd";
    THREE_MF = Model, "3MF model", "model/3mf", "3mf", [On(ZIP)];
    DWG = Model, "AutoCAD drawing", "image/vnd.dwg", "dwg dwt",
        [Parsed, Binary(0, b"AC"), Binary(0, b"MC0.")], aliases "image/x-dwg application/acad";

    // Data.

    SQLITE = Data + container, "SQLite database", "application/vnd.sqlite3", "sqlite sqlite3 db db3",
        [Proof(b"SQLite format 3\0")], aliases "application/x-sqlite3";
    PARQUET = Data, "Parquet table", "application/vnd.apache.parquet", "parquet", [Proof(b"PAR1\x15")],
        aliases "application/x-parquet";
    FITS = Data, "FITS data", "application/fits", "fits fts", [Parsed, Text(b"SIMPLE  =")],
        aliases "image/fits";
    KMZ = Data, "KMZ map", "application/vnd.google-earth.kmz", "kmz", [On(ZIP)];

    // Mail, notes and contacts.

    EML = Document, "e-mail message", "message/rfc822", "eml nws", [TEXT];
    EMLX = Document, "Apple Mail message", "message/x-emlx", "emlx", [TEXT];
    MBOX = Document, "mailbox", "application/mbox", "mbox mbx", [TEXT];
    MHTML = Document, "saved web page", "application/x-mimearchive", "mht mhtml", [TEXT],
        fits "message/rfc822";
    WEBARCHIVE = Document, "Safari web archive", "application/x-webarchive", "webarchive",
        [Inside(PLIST)], misspelt "application/x-safari-webarchive";
    PST = Document, "Outlook mailbox", "application/vnd.ms-outlook-pst", "pst ost",
        [Magic(b"!BDN????SM"), Magic(b"!BDN????SO"), Binary(0, b"!BDN")], fits "application/vnd.ms-outlook";
    TNEF = Document, "Outlook attachment", "application/vnd.ms-tnef", "tnef tnf",
        [Magic(b"\x78\x9F\x3E\x22")], aliases "application/ms-tnef";
    NOTES = Document, "Notes database", "application/vnd.lotus-notes", "nsf", [Binary(0, b"\x1A\0")];
    ONENOTE = Document, "OneNote section", "application/onenote", "one onetoc2 onetoc onepkg",
        [Magic(b"\xE4\x52\x5C\x7B\x8C\xD8\xA7\x4D"), Magic(b"\xA1\x2F\xFF\x43\xD9\xEF\x76\x4C"),
            Inside(CAB)], aliases "application/msonenote";
    EVERNOTE = Document, "Evernote export", "application/enex+xml", "enex", [XML];
    XOURNAL = Document, "Xournal++ notebook", "application/x-xopp", "xopp", [Inside(GZIP)];
    GEDCOM = Document, "GEDCOM family tree", "application/x-gedcom", "ged gedcom", [Text(b"0 HEAD")],
        aliases "text/vnd.familysearch.gedcom";

    // More of Microsoft Office.

    POTM = Document, "PowerPoint template with macros",
        "application/vnd.ms-powerpoint.template.macroenabled.12", "potm", [Inside(ZIP), Inside(OLE)];
    PPAM = Document, "PowerPoint add-in", "application/vnd.ms-powerpoint.addin.macroenabled.12", "ppam",
        [Inside(ZIP), Inside(OLE)];
    SLDX = Document, "PowerPoint slide", "application/vnd.openxmlformats-officedocument.presentationml.slide",
        "sldx", [Inside(ZIP), Inside(OLE)];
    SLDM = Document, "PowerPoint slide with macros", "application/vnd.ms-powerpoint.slide.macroenabled.12",
        "sldm", [Inside(ZIP), Inside(OLE)];
    THMX = Document, "Office theme", "application/vnd.ms-officetheme", "thmx", [Inside(ZIP)];
    VSDM = Document, "Visio drawing with macros", "application/vnd.ms-visio.drawing.macroenabled.12", "vsdm",
        [Inside(ZIP)];
    VSTX = Document, "Visio template", "application/vnd.ms-visio.template", "vstx", [Inside(ZIP)];
    VSTM = Document, "Visio template with macros", "application/vnd.ms-visio.template.macroenabled.12",
        "vstm", [Inside(ZIP)];
    VSSX = Document, "Visio stencil", "application/vnd.ms-visio.stencil", "vssx", [Inside(ZIP)];
    VSSM = Document, "Visio stencil with macros", "application/vnd.ms-visio.stencil.macroenabled.12", "vssm",
        [Inside(ZIP)];
    PROJECT = Document, "Project plan", "application/vnd.ms-project", "mpp mpt", [Inside(OLE)];
    PROJECT_EXCHANGE = Document, "Project exchange file", "application/x-project", "mpx", [Text(b"MPX")];
    WORKS = Document, "Works document", "application/vnd.ms-works", "wps wdb xlr wcm", [Inside(OLE), BINARY];
    WRITE = Document, "Write document", "application/x-mswrite", "wri",
        [Magic(b"\x31\xBE\0\0\0\xAB"), Magic(b"\x32\xBE\0\0\0\xAB")];
    BINDER = Document, "Office binder", "application/x-msbinder", "obd", [Inside(OLE)];
    MONEY = Document, "Money file", "application/x-msmoney", "mny", [BINARY];
    CHM = Document, "compiled HTML help", "application/vnd.ms-htmlhelp", "chm",
        [Magic(b"ITSF\x03\0\0\0"), Binary(0, b"ITSF")], aliases "application/x-chm";
    WINHELP = Document, "Windows help", "application/winhlp", "hlp", [Binary(0, b"?_\x03\0")];

    // More of OpenDocument, OpenOffice.org 1 and StarOffice.

    OTH = Document, "OpenDocument web template", "application/vnd.oasis.opendocument.text-web", "oth",
        [Inside(ZIP)];
    OTM = Document, "OpenDocument master template", "application/vnd.oasis.opendocument.text-master-template",
        "otm", [Inside(ZIP)];
    ODI = Document, "OpenDocument image", "application/vnd.oasis.opendocument.image", "odi", [Inside(ZIP)];
    OTI = Document, "OpenDocument image template", "application/vnd.oasis.opendocument.image-template", "oti",
        [Inside(ZIP)];
    OTC = Document, "OpenDocument chart template", "application/vnd.oasis.opendocument.chart-template", "otc",
        [Inside(ZIP)];
    ODFT = Document, "OpenDocument formula template", "application/vnd.oasis.opendocument.formula-template",
        "odft", [Inside(ZIP)];
    FODT = Document, "flat OpenDocument text", "application/vnd.oasis.opendocument.text-flat-xml", "fodt",
        [XML], aliases "application/vnd.oasis.opendocument.flat.text";
    FODS = Document, "flat OpenDocument spreadsheet",
        "application/vnd.oasis.opendocument.spreadsheet-flat-xml", "fods", [XML],
        aliases "application/vnd.oasis.opendocument.flat.spreadsheet";
    FODP = Document, "flat OpenDocument presentation",
        "application/vnd.oasis.opendocument.presentation-flat-xml", "fodp", [XML],
        aliases "application/vnd.oasis.opendocument.flat.presentation";
    FODG = Document, "flat OpenDocument drawing", "application/vnd.oasis.opendocument.graphics-flat-xml",
        "fodg", [XML];
    STW = Document, "OpenOffice.org text template", "application/vnd.sun.xml.writer.template", "stw",
        [Inside(ZIP)];
    SXG = Document, "OpenOffice.org master document", "application/vnd.sun.xml.writer.global", "sxg",
        [Inside(ZIP)];
    STC = Document, "OpenOffice.org spreadsheet template", "application/vnd.sun.xml.calc.template", "stc",
        [Inside(ZIP)];
    STI = Document, "OpenOffice.org presentation template", "application/vnd.sun.xml.impress.template", "sti",
        [Inside(ZIP)];
    SXD = Document, "OpenOffice.org drawing", "application/vnd.sun.xml.draw", "sxd", [Inside(ZIP)];
    STD = Document, "OpenOffice.org drawing template", "application/vnd.sun.xml.draw.template", "std",
        [Inside(ZIP)];
    SXM = Document, "OpenOffice.org formula", "application/vnd.sun.xml.math", "sxm", [Inside(ZIP)];
    OXT = Document, "LibreOffice extension", "application/vnd.openofficeorg.extension", "oxt", [Inside(ZIP)];
    AUTOTEXT = Document, "AutoText collection", "application/vnd.openofficeorg.autotext", "bau",
        [Inside(ZIP)];
    SDW = Document, "StarOffice text", "application/vnd.stardivision.writer", "sdw vor", [Inside(OLE)];
    SGL = Document, "StarOffice master document", "application/vnd.stardivision.writer-global", "sgl",
        [Inside(OLE)];
    SDS = Document, "StarOffice chart", "application/vnd.stardivision.chart", "sds", [Inside(OLE)];
    SDC = Document, "StarOffice spreadsheet", "application/vnd.stardivision.calc", "sdc", [Inside(OLE)];
    SDD = Document, "StarOffice presentation", "application/vnd.stardivision.impress", "sdd", [Inside(OLE)];
    SDA = Document, "StarOffice drawing", "application/vnd.stardivision.draw", "sda", [Inside(OLE)];
    SMF = Document, "StarOffice formula", "application/vnd.stardivision.math", "smf", [Inside(OLE)];

    // Other office suites.

    WORDPERFECT = Document, "WordPerfect document", "application/vnd.wordperfect",
        "wpd wp wp4 wp5 wp6 wp61 w60 w61 wpt",
        [Magic(b"\xFFWPC????\x01\x0A"), Inside(OLE), BINARY], aliases "application/wordperfect";
    QUATTRO = Document, "Quattro Pro spreadsheet", "application/x-quattro-pro", "qpw wb1 wb2 wb3 wq1 wq2 wkq",
        [Inside(OLE), Binary(0, b"\0\0\x02\0")], aliases "application/x-quattropro";
    COREL_SHOW = Document, "Corel presentation", "application/x-corelpresentations", "shw",
        [Inside(OLE), Binary(0, b"\xFFWPC")];
    LOTUS = Document, "Lotus 1-2-3 spreadsheet", "application/vnd.lotus-1-2-3", "123 wk1 wk2 wk3 wk4 wks",
        [Magic(b"\0\0\x02\0\x06\x04\x06\0"), Magic(b"\0\0\x1A\0?\x10\x04\0"), Binary(0, b"\0\0")],
        aliases "application/x-123";
    WORD_PRO = Document, "Word Pro document", "application/vnd.lotus-wordpro", "lwp",
        [Magic(b"WordPro\0"), Inside(OLE), Binary(0, b"WordPro")];
    APPROACH = Document, "Lotus Approach database", "application/vnd.lotus-approach", "apr", [Inside(OLE)];
    FREELANCE = Document, "Lotus Freelance presentation", "application/vnd.lotus-freelance", "prz pre",
        [Inside(OLE)];
    AMI_PRO = Document, "Ami Pro document", "application/x-amipro", "sam", [Text(b"[ver]")];
    APPLEWORKS = Document, "AppleWorks document", "application/x-appleworks", "cwk", [BINARY],
        aliases "application/x-appleworks-document";
    HWP = Document, "Hangul document", "application/x-hwp", "hwp hwt",
        [Magic(b"HWP Document File"), Inside(OLE)],
        aliases "application/vnd.hancom.hwp application/haansofthwp";
    HWPX = Document, "Hangul package", "application/hwp+zip", "hwpx", [Inside(ZIP)],
        aliases "application/vnd.hancom.hwpx";
    ICHITARO = Document, "Ichitaro document", "application/x-js-taro", "jtd", [Inside(OLE)];
    OFD = Document, "OFD document", "application/ofd", "ofd", [Inside(ZIP)];
    ABIWORD = Document, "AbiWord document", "application/x-abiword", "abw zabw", [XML, Inside(GZIP)];
    GNUMERIC = Document, "Gnumeric spreadsheet", "application/x-gnumeric", "gnumeric", [XML, Inside(GZIP)];
    KWORD = Document, "KWord document", "application/vnd.kde.kword", "kwd kwt", [Inside(ZIP), Inside(GZIP)],
        aliases "application/x-kword";
    KSPREAD = Document, "KSpread spreadsheet", "application/vnd.kde.kspread", "ksp",
        [Inside(ZIP), Inside(GZIP)], aliases "application/x-kspread";
    KPRESENTER = Document, "KPresenter presentation", "application/vnd.kde.kpresenter", "kpr kpt",
        [Inside(ZIP), Inside(GZIP)], aliases "application/x-kpresenter";
    KCHART = Document, "KChart chart", "application/vnd.kde.kchart", "chrt", [Inside(ZIP), Inside(GZIP)];
    KIVIO = Document, "Kivio diagram", "application/vnd.kde.kivio", "flw", [Inside(ZIP), Inside(GZIP)];
    KARBON = Document, "Karbon drawing", "application/vnd.kde.karbon", "karbon", [Inside(ZIP), Inside(GZIP)];
    POCKET_WORD = Document, "Pocket Word document", "application/x-pocket-word", "psw",
        [Binary(0, b"{\\pwi")];
    LYX = Document, "LyX document", "application/x-lyx", "lyx", [Text(b"#")];

    // Diagrams and mind maps.

    DRAWIO = Document, "draw.io diagram", "application/vnd.jgraph.mxfile", "drawio", [XML];
    DIA = Document, "Dia diagram", "application/x-dia-diagram", "dia", [XML, Inside(GZIP)];
    XMIND = Document, "XMind map", "application/vnd.xmind.workbook", "xmind", [Inside(ZIP)],
        aliases "application/x-xmind";
    MINDMANAGER = Document, "MindManager map", "application/vnd.mindjet.mindmanager", "mmap mmat",
        [Inside(ZIP)];
    OPML = Document, "OPML outline", "text/x-opml+xml", "opml", [XML], aliases "text/x-opml";
    XBEL = Document, "XBEL bookmarks", "application/x-xbel", "xbel", [XML];
    GEOGEBRA = Document, "GeoGebra worksheet", "application/vnd.geogebra.file", "ggb", [Inside(ZIP)];
    SCRATCH = Document, "Scratch project", "application/x.scratch.sb3", "sb3", [Inside(ZIP)];
    SMART_NOTEBOOK = Document, "SMART notebook", "application/vnd.smart.notebook", "notebook", [Inside(ZIP)];

    // Forms, print and publishing.

    FDF = Document, "PDF form data", "application/vnd.fdf", "fdf", [Text(b"%FDF-"), Binary(0, b"%FDF-")],
        aliases "application/fdf";
    XFDF = Document, "PDF form data in XML", "application/vnd.adobe.xfdf", "xfdf", [XML],
        aliases "application/xfdf";
    XDP = Document, "XML form package", "application/vnd.adobe.xdp+xml", "xdp", [XML];
    DVI = Document, "TeX DVI document", "application/x-dvi", "dvi",
        [Magic(b"\xF7\x02\x01\x83\x92\xC0"), Binary(0, b"\xF7\x02")];
    PCL = Document, "PCL print job", "application/vnd.hp-pcl", "pcl", [Text(b"\x1B"), Binary(0, b"\x1B")];
    INDESIGN = Document, "InDesign document", "application/x-adobe-indesign", "indd indt",
        [Magic(b"\x06\x06\xED\xF5\xD8\x1D\x46\xE5")], aliases "application/x-indesign";
    IDML = Document, "InDesign package", "application/vnd.adobe.indesign-idml-package", "idml", [Inside(ZIP)];
    QUARK = Document, "QuarkXPress document", "application/vnd.quark.quarkxpress", "qxd qxp qxt qxl qxb",
        [Binary(4, b"XPR")];
    PAGEMAKER = Document, "PageMaker document", "application/x-pagemaker", "pmd p65 pm6", [Inside(OLE)],
        aliases "application/vnd.pagemaker";
    FRAMEMAKER = Document, "FrameMaker document", "application/vnd.framemaker", "fm book",
        [Binary(0, b"<MakerFile")];
    MIF = Document, "FrameMaker interchange file", "application/vnd.mif", "mif", [Xml(b"<MIFFile")],
        aliases "application/x-mif";
    SCRIBUS = Document, "Scribus document", "application/vnd.scribus", "sla slaz",
        [Xml(b"<SCRIBUS"), Inside(GZIP)];
    PPD = Document, "printer description", "application/vnd.cups-ppd", "ppd", [Text(b"*PPD-Adobe")];
    DOCBOOK = Document, "DocBook document", "application/docbook+xml", "dbk docbook", [XML],
        aliases "application/x-docbook+xml";
    DITA = Document, "DITA document", "application/dita+xml", "dita ditamap", [XML];
    TEI = Document, "TEI document", "application/tei+xml", "tei", [XML];
    MATHML = Document, "MathML formula", "application/mathml+xml", "mml mathml", [Xml(b"math")],
        aliases "text/mathml";
    XLIFF = Document, "XLIFF translation", "application/xliff+xml", "xlf xliff", [XML],
        aliases "application/x-xliff+xml";
    XLIFF_ZIP = Document, "XLIFF package", "application/x-xliff+zip", "xlz", [Inside(ZIP)];
    TMX = Document, "translation memory", "application/x-tmx", "tmx", [Xml(b"<tmx")];
    GETTEXT = Document, "compiled translations", "application/x-gettext-translation", "mo gmo",
        [Magic(b"\xDE\x12\x04\x95"), Magic(b"\x95\x04\x12\xDE")];

    // Books, comics and references.

    FB2 = Document, "FictionBook", "application/x-fictionbook+xml", "fb2", [XML];
    IBOOKS = Document, "Apple book", "application/x-ibooks+zip", "ibooks", [Inside(ZIP)];
    LIT = Document, "Microsoft Reader book", "application/x-ms-reader", "lit", [Magic(b"ITOLITLS\x01\0")];
    LRF = Document, "Sony Reader book", "application/x-sony-bbeb", "lrf", [Magic(b"L\0R\0F\0\0\0")];
    PALM = Document, "Palm book or database", "application/vnd.palm", "pdb pqa",
        [Binary(60, b"TEXtREAd"), Binary(60, b"PNRdPPrs"), Binary(60, b"DataPlkr"), Binary(60, b"zTXTGPlm"),
            Binary(60, b"DATA"), Binary(60, b"appl")], aliases "application/x-aportisdoc";
    ZIM = Document, "ZIM library", "application/x-openzim", "zim", [Magic(b"ZIM\x04")];
    OPF = Document, "book package description", "application/oebps-package+xml", "opf", [XML];
    NCX = Document, "book navigation", "application/x-dtbncx+xml", "ncx", [XML];
    COMIC_7Z = Document, "comic book", "application/x-cb7", "cb7", [Inside(SEVEN_ZIP)];
    COMIC_TAR = Document, "comic book", "application/x-cbt", "cbt", [Inside(TAR)];
    RIS = Document, "RIS citations", "application/x-research-info-systems", "ris", [TextWith(b"TY  -")];
    ENDNOTE = Document, "EndNote citations", "application/x-endnote-refer", "enw enr", [Text(b"%")];
    MARC = Document, "MARC records", "application/marc", "mrc marc", [Text(b"0"), Binary(0, b"0")];
    MARC_XML = Document, "MARC records in XML", "application/marcxml+xml", "mrcx", [XML];
    METS = Document, "METS record", "application/mets+xml", "mets", [XML];
    MODS = Document, "MODS record", "application/mods+xml", "mods", [XML];
    ENDNOTE_STYLE = Document, "EndNote style", "application/x-endnote-style", "ens", [BINARY];
    PGN = Document, "chess games", "application/vnd.chess-pgn", "pgn", [TextWith(b"[Event ")],
        aliases "application/x-chess-pgn";
    SGF = Document, "Go games", "application/x-go-sgf", "sgf", [Text(b"(;")];

    // Subtitles that are not plain text, and sheet music.

    TTML = Document, "TTML captions", "application/ttml+xml", "ttml dfxp", [XML];
    SAMI = Document, "SAMI captions", "application/x-sami", "smi sami", [Xml(b"<SAMI"), Xml(b"<sami")];
    SMIL = Document, "SMIL presentation", "application/smil+xml", "smil smi", [Xml(b"<smil")];
    PGS = Document, "Blu-ray subtitles", "application/x-pgs", "sup", [Binary(0, b"PG")];
    MUSICXML = Document, "MusicXML score", "application/vnd.recordare.musicxml+xml", "musicxml", [XML];
    MXL = Document, "compressed MusicXML score", "application/vnd.recordare.musicxml", "mxl", [Inside(ZIP)];
    MUSESCORE = Document, "MuseScore score", "application/x-musescore", "mscz", [Inside(ZIP)];
    SIBELIUS = Document, "Sibelius score", "application/x-sibelius", "sib", [Magic(b"\x0FSIBELIUS")];
    GUITAR_PRO = Document, "Guitar Pro tablature", "application/x-guitar-pro", "gp5 gp4 gp3",
        [Magic(b"\x18FICHIER GUITAR")];

    // More camera RAW.

    NRW = Image, "Nikon compact raw photo", "image/x-nikon-nrw", "nrw", [On(TIFF), On(OTHER_RAW)],
        fits "image/x-nikon-nef";
    SR2 = Image, "Sony SR2 raw photo", "image/x-sony-sr2", "sr2", [On(TIFF), On(OTHER_RAW)],
        fits "image/x-sony-arw";
    SRF = Image, "Sony SRF raw photo", "image/x-sony-srf", "srf", [On(TIFF), On(OTHER_RAW)],
        fits "image/x-sony-arw";
    SRW = Image, "Samsung raw photo", "image/x-samsung-srw", "srw", [On(TIFF), On(OTHER_RAW)],
        fits "image/x-dcraw";
    HASSELBLAD = Image, "Hasselblad raw photo", "image/x-hasselblad-3fr", "3fr fff",
        [On(TIFF), On(OTHER_RAW)], aliases "image/x-hasselblad-fff", fits "image/x-dcraw";
    ERF = Image, "Epson raw photo", "image/x-epson-erf", "erf", [On(TIFF), On(OTHER_RAW)],
        fits "image/x-dcraw";
    DCR = Image, "Kodak DCR raw photo", "image/x-kodak-dcr", "dcr", [On(TIFF), On(OTHER_RAW)],
        fits "image/x-dcraw";
    KDC = Image, "Kodak KDC raw photo", "image/x-kodak-kdc", "kdc", [On(TIFF), On(OTHER_RAW)],
        fits "image/x-dcraw";
    K25 = Image, "Kodak K25 raw photo", "image/x-kodak-k25", "k25", [Inside(TIFF), Inside(OTHER_RAW)];
    MEF = Image, "Mamiya raw photo", "image/x-mamiya-mef", "mef", [On(TIFF), On(OTHER_RAW)],
        fits "image/x-dcraw";
    MOS = Image, "Leaf raw photo", "image/x-leaf-mos", "mos", [On(TIFF), On(OTHER_RAW)], fits "image/x-dcraw";
    IIQ = Image, "Phase One raw photo", "image/x-phaseone-iiq", "iiq", [On(TIFF), On(OTHER_RAW)],
        fits "image/x-dcraw";
    CRW = Image, "Canon CRW raw photo", "image/x-canon-crw", "crw", [Magic(b"II\x1A\0\0\0HEAPCCDR")],
        aliases "image/x-raw-canon";
    MRW = Image, "Minolta raw photo", "image/x-minolta-mrw", "mrw", [Magic(b"\0MRM")],
        aliases "image/x-raw-minolta";
    X3F = Image, "Sigma raw photo", "image/x-sigma-x3f", "x3f", [Magic(b"FOVb???\0")],
        aliases "image/x-raw-sigma";
    MDC = Image, "Minolta RD-175 raw photo", "image/x-minolta-mdc", "mdc", [BINARY];
    SINAR = Image, "Sinar raw photo", "image/x-sinar-sti", "sti", [Inside(TIFF), Inside(OTHER_RAW)];

    // Less common raster images.

    TGA = Image, "Targa image", "image/x-tga", "tga icb vda tpic", [BINARY],
        aliases "image/tga image/x-targa";
    PCX = Image, "PCX image", "image/vnd.zbrush.pcx", "pcx pcc", [Binary(0, b"\x0A")],
        aliases "image/x-pcx";
    DCX = Image, "multi-page PCX image", "image/x-dcx", "dcx", [Magic(b"\xB1\x68\xDE\x3A")],
        aliases "image/vnd.zbrush.dcx";
    PICT = Image, "Macintosh picture", "image/x-pict", "pct pict pict1 pict2", [BINARY],
        misspelt "image/pict";
    MACPAINT = Image, "MacPaint image", "image/x-macpaint", "pntg", [BINARY];
    QOI = Image, "QOI image", "image/qoi", "qoi", [Magic(b"qoif\0")], aliases "image/x-qoi";
    FARBFELD = Image, "farbfeld image", "image/x-farbfeld", "ff", [Magic(b"farbfeld\0")];
    AVCI = Image, "H.264 image", "image/avci", "avci", [Inside(HEIF)];
    HEJ2 = Image, "JPEG 2000 image in HEIF", "image/hej2k", "hej2", [Inside(HEIF)];
    FAX = Image, "Group 3 fax", "image/g3fax", "g3", [BINARY];
    PIXAR = Image, "Pixar image", "image/x-pxr", "pxr", [Binary(0, b"\x80\xE8\0\0")];
    SCITEX = Image, "Scitex image", "image/x-sct", "sct", [Binary(80, b"CT")];
    BPG = Image, "BPG image", "image/bpg", "bpg", [Magic(b"BPG\xFB")], aliases "image/x-bpg";
    FLIF = Image, "FLIF image", "image/flif", "flif", [Binary(0, b"FLIF")];
    JPEG_LS = Image, "JPEG-LS image", "image/jls", "jls", [Magic(b"\xFF\xD8\xFF\xF7")];
    J2C = Image, "JPEG 2000 codestream", "image/j2c", "j2c j2k jpc", [Magic(b"\xFF\x4F\xFF\x51")],
        aliases "image/x-jp2-codestream";
    JPM = Image, "JPEG 2000 compound image", "image/jpm", "jpm jpgm",
        [Magic(b"\0\0\0\x0CjP  ????????ftypjpm ")];
    JPH = Image, "high-throughput JPEG 2000 image", "image/jph", "jph",
        [Magic(b"\0\0\0\x0CjP  ????????ftypjph ")];
    JPEG_XS = Image, "JPEG XS image", "image/jxs", "jxs",
        [Magic(b"\0\0\0\x0CJXS "), Binary(0, b"\xFF\x10\xFF\x50")];
    JBIG2 = Image, "JBIG2 image", "image/x-jbig2", "jb2 jbig2", [Magic(b"\x97JB2\r\n\x1A\n")];
    JNG = Image, "JNG image", "image/x-jng", "jng", [Magic(b"\x8BJNG\r\n\x1A\n")], aliases "video/x-jng";
    RADIANCE = Image, "Radiance HDR image", "image/vnd.radiance", "hdr rgbe",
        [Magic(b"#?RADIANCE\n"), Magic(b"#?RGBE\n"), Text(b"#?R")], aliases "image/x-hdr";
    DPX = Image, "DPX film frame", "image/dpx", "dpx", [Magic(b"SDPX\0"), Magic(b"XPDS???\0")],
        aliases "image/x-dpx";
    CINEON = Image, "Cineon film frame", "image/cineon", "cin", [Magic(b"\x80\x2A\x5F\xD7")],
        aliases "image/x-cineon";
    SGI = Image, "SGI image", "image/x-sgi", "sgi rgb rgba bw", [Binary(0, b"\x01\xDA")],
        aliases "image/sgi image/x-rgb";
    SUN_RASTER = Image, "Sun raster image", "image/x-sun-raster", "ras sun", [Magic(b"\x59\xA6\x6A\x95")],
        aliases "image/x-cmu-raster";
    ILBM = Image, "Amiga image", "image/x-ilbm", "iff ilbm lbm",
        [Magic(b"FORM\0???ILBM"), Magic(b"FORM\0???PBM ")];
    WBMP = Image, "wireless bitmap", "image/vnd.wap.wbmp", "wbmp", [Binary(0, b"\0\0")];
    XBM = Image, "X bitmap", "image/x-xbitmap", "xbm", [Text(b"#define"), Text(b"/*")];
    XPM = Image, "X pixmap", "image/x-xpixmap", "xpm", [Text(b"/* XPM"), Text(b"! XPM")];
    XWD = Image, "X window dump", "image/x-xwindowdump", "xwd", [Binary(0, b"\0\0")];
    PFM = Image, "floating-point map", "image/x-pfm", "pfm", [Binary(0, b"PF"), Binary(0, b"Pf")];
    PHM = Image, "half-float map", "image/x-phm", "phm", [Binary(0, b"PH"), Binary(0, b"Ph")];
    PHOTO_CD = Image, "Photo CD image", "image/x-photo-cd", "pcd", [Binary(0, b"\xFF\xFF\xFF\xFF")];
    FLASHPIX = Image, "FlashPix image", "image/vnd.fpx", "fpx", [Inside(OLE)];
    MDI = Image, "Office scanned document", "image/vnd.ms-modi", "mdi", [Magic(b"EP*\0")];
    ANI = Image, "animated cursor", "application/x-navi-animation", "ani", [Magic(b"RIFF????ACON")];
    KTX = Image, "KTX texture", "image/ktx", "ktx", [Magic(b"\xABKTX 11\xBB\r\n\x1A\n")];
    ASTC = Image, "ASTC texture", "image/astc", "astc", [Magic(b"\x13\xAB\xA1\x5C")];
    VTF = Image, "Valve texture", "image/vnd.valve.source.texture", "vtf", [Magic(b"VTF\0\x07\0")];

    // Drawings, and the files of design programs.

    EMF = Image, "enhanced metafile", "image/emf", "emf",
        [Magic(b"\x01\0\0\0???????????????????????????????????? EMF")], aliases "image/x-emf",
        fits "application/x-msmetafile";
    EMZ = Image, "compressed enhanced metafile", "image/x-emf-compressed", "emz", [Inside(GZIP)];
    WMZ = Image, "compressed Windows metafile", "application/x-ms-wmz", "wmz", [Inside(GZIP)];
    CGM = Image, "graphics metafile", "image/cgm", "cgm", [Text(b"BEGMF"), Text(b"BegMF"), Binary(0, b"\0")];
    WPG = Image, "WordPerfect graphic", "application/x-wpg", "wpg", [Magic(b"\xFFWPC????\x01\x16")];
    CORELDRAW = Image, "CorelDRAW drawing", "application/vnd.corel-draw", "cdr cdt",
        [Magic(b"RIFF????CDR"), Magic(b"RIFF????cdr"), Inside(ZIP)],
        aliases "application/coreldraw application/x-coreldraw";
    CMX = Image, "Corel exchange drawing", "image/x-cmx", "cmx", [Magic(b"RIFF????CMX1")];
    FREEHAND = Image, "FreeHand drawing", "image/x-freehand", "fh fh7 fh8 fh9 fh10 fh11", [BINARY];
    XFIG = Image, "Xfig drawing", "application/x-xfig", "fig", [Text(b"#FIG")], aliases "image/x-xfig";
    PAINT_SHOP = Image, "Paint Shop Pro image", "image/x-paintshoppro", "psp pspimage",
        [Magic(b"Paint Shop Pro Image File")];
    PAINT_NET = Image, "Paint.NET image", "image/x-paintnet", "pdn", [Binary(0, b"PDN3"), Text(b"PDN3")];
    ASEPRITE = Image, "Aseprite sprite", "image/x-aseprite", "aseprite ase", [Binary(4, b"\xE0\xA5")];
    CLIP_STUDIO = Image, "Clip Studio image", "application/x-clip-studio", "clip",
        [Magic(b"CSFCHUNK\0")];
    AFFINITY = Image, "Affinity document", "application/x-affinity", "afdesign afphoto afpub",
        [Magic(b"\0\xFFKA")];
    SKETCH = Image, "Sketch design", "application/x-sketch", "sketch", [Inside(ZIP), Inside(SQLITE)];
    ADOBE_XD = Image, "Adobe XD design", "application/vnd.adobe.xd", "xd", [Inside(ZIP)];
    PROCREATE = Image, "Procreate painting", "application/x-procreate", "procreate", [Inside(ZIP)];
    GIMP_BRUSH = Image, "GIMP brush", "image/x-gimp-gbr", "gbr", [Binary(20, b"GIMP")];
    GIMP_HOSE = Image, "GIMP animated brush", "image/x-gimp-gih", "gih", [BINARY];
    GIMP_PATTERN = Image, "GIMP pattern", "image/x-gimp-pat", "pat", [Binary(20, b"GPAT")];
    ICC = Image, "colour profile", "application/vnd.iccprofile", "icc icm", [Binary(36, b"acsp")];
    MIE = Image, "MIE metadata", "application/x-mie", "mie", [Magic(b"~?\x04?0MIE")];
    LOTTIE = Image, "Lottie animation", "application/zip+dotlottie", "lottie", [Inside(ZIP)];

    // Video that browsers do not play, and editors' projects.

    MXF = Video, "MXF video", "application/mxf", "mxf",
        [Magic(b"\x06\x0E\x2B\x34\x02\x05\x01\x01\x0D\x01\x02"), BINARY];
    REALMEDIA = Video, "RealMedia stream", "application/vnd.rn-realmedia", "rm rmvb rv", [Magic(b".RMF\0")],
        aliases "application/vnd.rn-realmedia-vbr";
    MJ2 = Video, "Motion JPEG 2000 video", "video/mj2", "mj2 mjp2", [Magic(b"\0\0\0\x0CjP  ????????ftypmj")];
    DV = Video, "DV video", "video/dv", "dv", [Binary(0, b"\x1F\x07\0")], aliases "video/x-dv";
    MNG = Video, "MNG animation", "video/x-mng", "mng", [Magic(b"\x8AMNG\r\n\x1A\n")];
    FLIC = Video, "FLIC animation", "video/x-flic", "fli flc", [Binary(5, b"\xAF")],
        aliases "video/x-fli video/x-flc video/fli";
    IVF = Video, "IVF video", "video/x-ivf", "ivf", [Magic(b"DKIF\0\0")];
    Y4M = Video, "YUV4MPEG video", "video/x-yuv4mpeg", "y4m", [Magic(b"YUV4MPEG2 W"), Text(b"YUV4MPEG2")];
    H264 = Video, "H.264 stream", "video/h264", "h264 264", [Binary(0, b"\0\0")];
    H265 = Video, "H.265 stream", "video/h265", "h265 265 hevc", [Binary(0, b"\0\0")];
    BINK = Video, "Bink video", "video/vnd.radgamettools.bink", "bik bk2",
        [Binary(0, b"BIK"), Binary(0, b"KB2")];
    SMACKER = Video, "Smacker video", "video/vnd.radgamettools.smacker", "smk", [Binary(0, b"SMK")];
    NSV = Video, "Nullsoft video", "video/x-nsv", "nsv", [Binary(0, b"NSV")];
    SGI_MOVIE = Video, "SGI movie", "video/x-sgi-movie", "movie", [Binary(0, b"MOVI")];
    VIVO = Video, "Vivo video", "video/vnd.vivo", "viv vivo", [BINARY];
    SDP = Video, "stream description", "application/sdp", "sdp", [Text(b"v=0")];
    WTV = Video, "Windows TV recording", "video/x-ms-wtv", "wtv", [Magic(b"\xB7\xD8\0 \x37\x49\xDA\x11")];
    RED = Video, "RED raw video", "image/x-raw-red", "r3d", [Binary(4, b"RED")];
    PREMIERE = Video, "Premiere project", "application/vnd.adobe.premiere", "prproj", [Inside(GZIP), XML];
    AFTER_EFFECTS = Video, "After Effects project", "application/vnd.adobe.aftereffects.project", "aep",
        [Magic(b"RIFX????Egg!")];
    DASH = Video, "DASH manifest", "application/dash+xml", "mpd", [XML];
    ASX = Video, "Windows Media playlist", "application/x-ms-asx", "asx wax wvx", [XML],
        aliases "audio/x-ms-asx video/x-ms-wvx audio/x-ms-wax", fits "video/x-ms-asf";

    // Sound that browsers do not play, and playlists.

    APE = Audio, "Monkey's Audio", "audio/x-ape", "ape", [Magic(b"MAC ?\x0F"), Binary(0, b"MAC ")],
        aliases "audio/ape";
    MUSEPACK = Audio, "Musepack audio", "audio/x-musepack", "mpc",
        [Magic(b"MPCKSH"), Magic(b"MP+\x07"), Binary(0, b"MP")], aliases "audio/musepack";
    TTA = Audio, "True Audio", "audio/x-tta", "tta", [Magic(b"TTA1?\0")];
    TAK = Audio, "TAK audio", "audio/x-tak", "tak", [Binary(0, b"tBaK")];
    OPTIMFROG = Audio, "OptimFROG audio", "audio/x-optimfrog", "ofr", [Binary(0, b"OFR ")];
    SHORTEN = Audio, "Shorten audio", "application/x-shorten", "shn", [Binary(0, b"ajkg")];
    DSF = Audio, "DSD audio", "audio/x-dsf", "dsf", [Magic(b"DSD \x1C\0\0\0")], aliases "audio/dsf";
    DFF = Audio, "DSDIFF audio", "audio/x-dff", "dff", [Magic(b"FRM8\0???????DSD ")], aliases "audio/dff";
    DTS = Audio, "DTS audio", "audio/vnd.dts", "dts", [Magic(b"\x7F\xFE\x80\x01"), BINARY],
        aliases "audio/x-dts";
    DTS_HD = Audio, "DTS-HD audio", "audio/vnd.dts.hd", "dtshd",
        [Magic(b"DTSHDHDR\0"), Inside(DTS)];
    MLP = Audio, "Meridian lossless audio", "audio/vnd.dolby.mlp", "mlp", [Binary(4, b"\xF8\x72\x6F")];
    WAVE64 = Audio, "Wave64 audio", "audio/x-w64", "w64", [Magic(b"riff\x2E\x91\xCF\x11")];
    VOC = Audio, "Creative voice file", "audio/x-voc", "voc", [Magic(b"Creative Voice File\x1A")];
    QCP = Audio, "PureVoice audio", "audio/qcelp", "qcp", [Magic(b"RIFF????QLCM")], aliases "audio/vnd.qcelp";
    GSM = Audio, "GSM audio", "audio/x-gsm", "gsm", [BINARY];
    DICTATION = Audio, "dictation", "audio/x-dss", "dss ds2", [Binary(1, b"ds")];
    REALAUDIO = Audio, "RealAudio", "audio/vnd.rn-realaudio", "ra", [Magic(b".ra\xFD\0")],
        aliases "audio/x-pn-realaudio audio/x-realaudio";
    AUDIBLE = Audio, "Audible book", "audio/x-pn-audibleaudio", "aa", [Binary(4, b"\x57\x90\x75\x36")],
        aliases "audio/audible";
    AAX = Audio, "enhanced Audible book", "audio/vnd.audible.aax", "aax", [Inside(MP4), Binary(4, b"ftyp")];
    AAXC = Audio, "Audible book with its own key", "audio/vnd.audible.aaxc", "aaxc", [Inside(MP4)];
    SVX = Audio, "Amiga sound", "audio/x-8svx", "8svx", [Magic(b"FORM\0???8SVX")];
    SMAF = Audio, "SMAF ringtone", "application/vnd.smaf", "mmf", [Magic(b"MMMD\0")],
        aliases "application/x-smaf";
    XMF = Audio, "Mobile XMF ringtone", "audio/mobile-xmf", "mxmf", [Binary(0, b"XMF_")];
    MOD = Audio, "ProTracker module", "audio/x-mod", "mod", [BINARY];
    XM = Audio, "FastTracker module", "audio/x-xm", "xm", [Magic(b"Extended Module: ")], misspelt "audio/xm";
    IMPULSE = Audio, "Impulse Tracker module", "audio/x-it", "it", [Binary(0, b"IMPM")];
    S3M = Audio, "Scream Tracker module", "audio/x-s3m", "s3m", [Binary(44, b"SCRM")], misspelt "audio/s3m";
    MTM = Audio, "MultiTracker module", "audio/x-mtm", "mtm", [Binary(0, b"MTM")];
    MO3 = Audio, "compressed module", "audio/x-mo3", "mo3", [Binary(0, b"MO3")];
    MED = Audio, "OctaMED module", "audio/x-med", "med", [Binary(0, b"MMD")];
    SID = Audio, "Commodore 64 tune", "audio/prs.sid", "psid", [Magic(b"PSID\0"), Magic(b"RSID\0")];
    SOUNDFONT = Audio, "SoundFont", "audio/x-soundfont", "sf2 sf3", [Magic(b"RIFF????sfbk")],
        aliases "audio/x-sfbk";
    DLS = Audio, "downloadable sounds", "audio/dls", "dls", [Magic(b"RIFF????DLS ")];
    AUDACITY = Audio, "Audacity project", "application/x-audacity-project", "aup3 aup", [Inside(SQLITE), XML];
    ABLETON = Audio, "Ableton Live set", "application/x-ableton-live-set", "als", [Inside(GZIP)];
    PLS = Audio, "PLS playlist", "audio/x-scpls", "pls", [Text(b"[playlist]"), Text(b"[Playlist]")],
        misspelt "audio/scpls";
    XSPF = Audio, "XSPF playlist", "application/xspf+xml", "xspf", [XML];
    WPL = Audio, "Media Player playlist", "application/vnd.ms-wpl", "wpl", [XML];

    // Fonts that browsers do not load.

    TYPE_1 = Font, "Type 1 font", "application/x-font-type1", "pfb pfa",
        [Magic(b"\x80\x01????%!"), Text(b"%!")];
    AFM = Font, "Adobe font metrics", "application/x-font-afm", "afm", [Text(b"StartFontMetrics")],
        aliases "application/x-font-adobe-metric";
    FONT_METRICS = Font, "printer font metrics", "application/x-font-printer-metric", "pfm",
        [Binary(0, b"\0\x01")];
    BDF = Font, "BDF bitmap font", "application/x-font-bdf", "bdf", [Text(b"STARTFONT")];
    PCF = Font, "PCF bitmap font", "application/x-font-pcf", "pcf", [Magic(b"\x01fcp")];
    PSF = Font, "console font", "application/x-font-linux-psf", "psf psfu",
        [Magic(b"\x72\xB5\x4A\x86"), Binary(0, b"\x36\x04")];
    TFM = Font, "TeX font metrics", "application/x-tex-tfm", "tfm", [BINARY];
    PFR = Font, "portable font resource", "application/font-tdpfr", "pfr", [Binary(0, b"PFR")];
    TEX_PK = Font, "TeX packed font", "application/x-tex-pk", "pk", [Binary(0, b"\xF7\x59")];
    TTX = Font, "font in XML", "application/x-font-ttx", "ttx", [Xml(b"<ttFont")];
    FONTFORGE = Font, "FontForge font", "application/vnd.font-fontforge-sfd", "sfd", [Text(b"SplineFontDB")];

    // Less common archives.

    AR = Archive, "ar archive", "application/x-archive", "ar a lib",
        [Magic(b"!<arch>\n"), Text(b"!<arch>\n")], aliases "application/x-unix-archive";
    ARJ = Archive, "ARJ archive", "application/x-arj", "arj", [Binary(0, b"\x60\xEA")];
    ARC = Archive, "ARC archive", "application/x-arc", "arc", [Binary(0, b"\x1A")];
    ACE = Archive, "ACE archive", "application/x-ace-compressed", "ace", [Binary(7, b"**ACE**")],
        aliases "application/x-ace";
    ALZ = Archive, "ALZip archive", "application/x-alz", "alz", [Magic(b"ALZ\x01")];
    LHA = Archive, "LHA archive", "application/x-lzh-compressed", "lzh lha", [Binary(2, b"-l")],
        aliases "application/x-lha application/x-lzh";
    ZOO = Archive, "Zoo archive", "application/x-zoo", "zoo", [Binary(20, b"\xDC\xA7\xC4\xFD")];
    COMPRESS = Archive, "compress archive", "application/x-compress", "z taz", [Binary(0, b"\x1F\x9D")];
    LZMA = Archive, "LZMA archive", "application/x-lzma", "lzma tlz", [BINARY];
    LZOP = Archive, "lzop archive", "application/x-lzop", "lzo tzo", [Magic(b"\x89LZO\0\r\n\x1A\n")];
    LRZIP = Archive, "lrzip archive", "application/x-lrzip", "lrz", [Magic(b"LRZI\0")];
    BZIP3 = Archive, "bzip3 archive", "application/vnd.bzip3", "bz3", [Binary(0, b"BZ3v1")],
        aliases "application/x-bzip3";
    RZIP = Archive, "rzip archive", "application/x-rzip", "rz", [Binary(0, b"RZIP")];
    QPRESS = Archive, "qpress archive", "application/x-qpress", "qp", [Binary(0, b"qpress10")];
    BSDIFF = Archive, "binary patch", "application/x-bsdiff", "bsdiff", [Magic(b"BSDIFF40")];
    GIT_BUNDLE = Archive, "Git bundle", "application/x-git-bundle", "bundle",
        [Binary(4, b" git bundle"), TextWith(b" git bundle\n")];
    CAR = Archive, "IPLD archive", "application/vnd.ipld.car", "car",
        [Binary(1, b"\xA2eroots"), Binary(1, b"\xA1gversion")];
    SNAPPY = Archive, "Snappy archive", "application/x-snappy-framed", "sz", [Magic(b"\xFF\x06\0\0sNaPpY")];
    ZLIB = Archive, "zlib stream", "application/zlib", "zlib zz", [Binary(0, b"x")];
    ZPAQ = Archive, "ZPAQ archive", "application/x-zpaq", "zpaq",
        [Magic(b"7kSt\xA0\x31\x83\xD3"), Binary(0, b"zPQ")];
    XAR = Archive, "xar archive", "application/x-xar", "xar pkg xip", [Magic(b"xar!\0")];
    STUFFIT = Archive, "StuffIt archive", "application/x-stuffit", "sit",
        [Magic(b"StuffIt (c)"), Binary(0, b"SIT!")];
    STUFFIT_X = Archive, "StuffIt X archive", "application/x-stuffitx", "sitx", [Binary(0, b"StuffIt")];
    BINHEX = Archive, "BinHex file", "application/mac-binhex40", "hqx", [TEXT];
    DAR = Archive, "dar archive", "application/x-dar", "dar", [Binary(0, b"\0\0\0\x7B")];
    PAR2 = Archive, "Parchive recovery data", "application/x-par2", "par2", [Magic(b"PAR2\0PKT")];
    WACZ = Archive, "web archive collection", "application/wacz", "wacz", [Inside(ZIP)],
        aliases "application/x-wacz";
    OLD_WARC = Archive, "ARC web archive", "application/x-internet-archive", "arc",
        [Text(b"filedesc:"), Binary(0, b"filedesc:")];
    TORRENT = Archive, "torrent", "application/x-bittorrent", "torrent", [Text(b"d"), Binary(0, b"d")];
    NZB = Archive, "Usenet index", "application/x-nzb", "nzb", [XML];
    METALINK = Archive, "Metalink", "application/metalink4+xml", "meta4", [XML];
    OLD_METALINK = Archive, "Metalink 3", "application/metalink+xml", "metalink", [XML];

    // Disk images. Most have their marks far past the window, or at their end.

    ISO = Archive, "optical disc image", "application/x-iso9660-image", "iso", [BINARY],
        aliases "application/x-cd-image application/vnd.efi.iso";
    DMG = Archive, "Apple disk image", "application/x-apple-diskimage", "dmg",
        [Inside(BZIP2), Inside(XZ), BINARY];
    WIM = Archive, "Windows image", "application/x-ms-wim", "wim swm esd", [Magic(b"MSWIM\0\0\0")];
    VHD = Archive, "VHD disk image", "application/x-vhd-disk", "vhd", [Magic(b"conectix\0"), BINARY],
        aliases "application/x-virtualbox-vhd";
    VHDX = Archive, "VHDX disk image", "application/x-vhdx-disk", "vhdx", [Magic(b"vhdxfile")];
    VMDK = Archive, "VMware disk image", "application/x-vmdk-disk", "vmdk",
        [Magic(b"KDMV?\0\0\0"), Text(b"# Disk")], aliases "application/x-vmdk application/x-virtualbox-vmdk";
    VDI = Archive, "VirtualBox disk image", "application/x-vdi-disk", "vdi",
        [Binary(64, b"\x7F\x10\xDA\xBE")], aliases "application/x-virtualbox-vdi";
    QCOW = Archive, "QEMU disk image", "application/x-qemu-disk", "qcow2 qcow", [Magic(b"QFI\xFB\0")];
    QED = Archive, "QEMU enhanced disk image", "application/x-qed-disk", "qed", [Binary(0, b"QED\0")];
    NERO = Archive, "Nero disc image", "application/x-nrg", "nrg", [BINARY];
    AMIGA_DISK = Archive, "Amiga disk image", "application/x-amiga-disk-format", "adf", [Binary(0, b"DOS")];
    OVA = Archive, "virtual appliance", "application/ovf", "ova", [Inside(TAR)],
        aliases "application/x-virtualbox-ova";
    SQUASHFS = Archive, "SquashFS image", "application/vnd.squashfs", "sqsh squashfs",
        [Magic(b"hsqs"), Magic(b"sqsh")];

    // More packages.

    IPA = Archive, "iOS app", "application/x-itunes-ipa", "ipa", [Inside(ZIP)];
    APPX = Archive, "Windows app", "application/appx", "appx", [Inside(ZIP)];
    MSIX = Archive, "Windows app package", "application/msix", "msix", [Inside(ZIP)];
    APPX_BUNDLE = Archive, "Windows app bundle", "application/appxbundle", "appxbundle", [Inside(ZIP)];
    MSIX_BUNDLE = Archive, "Windows app package bundle", "application/msixbundle", "msixbundle",
        [Inside(ZIP)];
    PASSES = Archive, "Wallet passes", "application/vnd.apple.pkpasses", "pkpasses", [Inside(ZIP)];
    MODRINTH = Archive, "Modrinth pack", "application/x-modrinth-modpack+zip", "mrpack", [Inside(ZIP)];
    THEME_PACK = Archive, "Windows theme", "application/x-windows-themepack", "themepack", [Inside(CAB)];
    SNAP = Archive, "Snap package", "application/vnd.snap", "snap", [Inside(SQUASHFS)];
    VSIX = Archive, "Visual Studio extension", "application/vsix", "vsix", [Inside(ZIP)];
    NUGET = Archive, "NuGet package", "application/vnd.nuget.package", "nupkg snupkg", [Inside(ZIP)];
    AIR = Archive, "AIR app", "application/vnd.adobe.air-application-installer-package+zip", "air",
        [Inside(ZIP)];
    SILVERLIGHT = Archive, "Silverlight app", "application/x-silverlight-app", "xap", [Inside(ZIP)];
    CRX = Archive, "Chrome extension", "application/x-chrome-extension", "crx", [Magic(b"Cr24?\0\0\0")],
        aliases "application/x-google-chrome-extension application/x-chrome-package";
    ASAR = Archive, "Electron archive", "application/x-asar", "asar",
        [Magic(b"\x04\0\0\0????????????{\"files\"")];
    FLATPAK = Archive, "Flatpak bundle", "application/vnd.flatpak", "flatpak", [Magic(b"flatpak\0")];
    SYMBIAN = Archive, "Symbian package", "application/vnd.symbian.install", "sis sisx", [BINARY];
    PACK200 = Archive, "Pack200 archive", "application/x-java-pack200", "pack", [Magic(b"\xCA\xFE\xD0\x0D")];
    DOOM = Archive, "Doom data", "application/x-doom-wad", "wad", [Binary(1, b"WAD")],
        aliases "application/x-doom";

    // A shortcut runs any command.

    SHORTCUT = Program, "Windows shortcut", "application/x-ms-shortcut", "lnk",
        [Proof(b"L\0\0\0\x01\x14\x02\0")];

    // Technical drawings, and solids for CAD.

    DXF = Model, "DXF drawing", "image/vnd.dxf", "dxf", [Magic(b"AutoCAD Binary DXF\r\n\x1A"), TEXT],
        aliases "application/dxf", misspelt "image/x-dxf application/x-dxf";
    DXB = Model, "DXB drawing", "image/vnd.dxb", "dxb", [Magic(b"AutoCAD DXB 1.0\r\n\x1A")];
    DWF = Model, "DWF drawing", "model/vnd.dwf", "dwf", [Magic(b"(DWF V0")],
        aliases "drawing/x-dwf";
    DWFX = Model, "DWFx drawing", "model/vnd.dwfx+xps", "dwfx", [Inside(ZIP)];
    DGN = Model, "MicroStation drawing", "image/vnd.dgn", "dgn dgnlib",
        [Inside(OLE), Binary(1, b"\x09\xFE\x02")];
    HPGL = Model, "HP-GL plot", "application/vnd.hp-hpgl", "hpgl hpg", [TEXT];
    STEP = Model, "STEP model", "model/step", "step stp p21", [Text(b"ISO-10303-21")],
        aliases "application/step application/p21";
    STEP_ZIP = Model, "compressed STEP model", "model/step+zip", "stpz", [Inside(ZIP), Inside(GZIP)];
    STEP_XML = Model, "STEP model in XML", "model/step+xml", "stpx", [XML];
    IFC = Model, "IFC building model", "application/x-step", "ifc", [Text(b"ISO-10303-21")],
        aliases "application/ifc";
    IGES = Model, "IGES model", "model/iges", "igs iges", [TEXT];
    JT = Model, "JT model", "model/jt", "jt", [Binary(0, b"Version ")];
    PARASOLID = Model, "Parasolid model", "model/vnd.parasolid.transmit.text", "x_t", [Text(b"**")];
    PARASOLID_BINARY = Model, "binary Parasolid model", "model/vnd.parasolid.transmit.binary", "x_b",
        [Text(b"**"), BINARY];
    ACIS = Model, "ACIS model", "application/x-sat", "sat sab",
        [TextWith(b"ACIS"), TextWith(b"ASM"), TextWith(b"body $"), Binary(0, b"ACIS"), Binary(0, b"ASM")];
    SKETCHUP = Model, "SketchUp model", "application/vnd.sketchup.skp", "skp skb",
        [Magic(b"\xFF\xFE\xFF\x0ES\0k\0e\0t\0c\0h\0U\0p\0")], aliases "application/x-sketchup";
    RHINO = Model, "Rhino model", "model/vnd.3dm", "3dm",
        [Magic(b"3D Geometry File Format ")], aliases "model/x-3dm";
    SOLIDWORKS = Model, "SolidWorks model", "application/sldworks", "sldprt sldasm slddrw",
        [Inside(OLE), BINARY];
    INVENTOR_PART = Model, "Inventor part", "application/vnd.autodesk.inventor.part", "ipt", [Inside(OLE)];
    INVENTOR_ASSEMBLY = Model, "Inventor assembly", "application/vnd.autodesk.inventor.assembly", "iam",
        [Inside(OLE)];
    INVENTOR_DRAWING = Model, "Inventor drawing", "application/vnd.autodesk.inventor.drawing", "idw",
        [Inside(OLE)];
    VECTORWORKS = Model, "Vectorworks drawing", "application/vnd.vectorworks", "vwx", [BINARY];
    REVIT = Model, "Revit model", "application/vnd.autodesk.revit", "rvt rfa rte", [Inside(OLE)];
    CATIA = Model, "CATIA model", "application/x-catia", "catpart catproduct catdrawing",
        [Magic(b"V5_CFV2\0")];
    CAD_PART = Model, "CAD part", "application/x-prt", "prt", [Inside(OLE), Text(b"#UGC"), BINARY];
    FREECAD = Model, "FreeCAD model", "application/x-extension-fcstd", "fcstd", [Inside(ZIP)];
    KICAD_BOARD = Model, "KiCad board", "application/x-kicad-pcb", "kicad_pcb", [Text(b"(kicad_pcb")];
    KICAD_SCHEMATIC = Model, "KiCad schematic", "application/x-kicad-schematic", "kicad_sch",
        [Text(b"(kicad_sch")];
    GERBER = Model, "Gerber plot", "application/vnd.gerber", "gbr gtl gbl gts gbs gto gbo gtp gbp gko",
        [Text(b"G04"), Text(b"%")];
    EXCELLON = Model, "Excellon drill file", "application/x-excellon", "drl", [TextWith(b"M48")];
    G_CODE = Model, "G-code", "text/x.gcode", "gcode", [TEXT];

    // Meshes, scenes and point clouds.

    STL = Model, "STL model", "model/stl", "stl", [Text(b"solid"), Text(b"SOLID"), BINARY],
        aliases "application/sla model/x.stl-ascii model/x.stl-binary";
    OBJ = Model, "Wavefront model", "model/obj", "obj",
        [Text(b"#"), Text(b"v "), Text(b"o "), Text(b"g "), Text(b"mtllib")];
    MTL = Model, "Wavefront materials", "model/mtl", "mtl", [Text(b"#"), Text(b"newmtl")];
    PLY = Model, "PLY model", "model/x-ply", "ply",
        [Magic(b"ply\nformat binary"), Text(b"ply"), Binary(0, b"ply")], aliases "application/ply";
    GLTF = Model, "glTF scene", "model/gltf+json", "gltf", [Text(b"{")];
    COLLADA = Model, "COLLADA scene", "model/vnd.collada+xml", "dae", [XML];
    AMF = Model, "AMF model", "application/x-amf", "amf", [XML, Inside(ZIP)];
    X3D = Model, "X3D scene", "model/x3d+xml", "x3d", [XML];
    X3D_VRML = Model, "classic X3D scene", "model/x3d-vrml", "x3dv", [Text(b"#X3D")],
        aliases "model/x3d+vrml";
    VRML = Model, "VRML scene", "model/vrml", "wrl vrml", [Text(b"#VRML"), Inside(GZIP)],
        aliases "x-world/x-vrml";
    USDA = Model, "USD scene", "model/vnd.usda", "usda", [Text(b"#usda")];
    USDC = Model, "binary USD scene", "model/vnd.usdc", "usdc usd", [Magic(b"PXR-USDC\0")];
    FBX = Model, "FBX scene", "application/vnd.autodesk.fbx", "fbx",
        [Magic(b"Kaydara FBX Binary  \0"), Text(b"; FBX")], aliases "application/x-fbx";
    BLENDER = Model, "Blender scene", "application/x-blender", "blend",
        [Magic(b"BLENDER"), Inside(GZIP), Inside(ZSTD)];
    THREE_DS = Model, "3D Studio scene", "image/x-3ds", "3ds", [Binary(0, b"MM")],
        aliases "application/x-3ds";
    THREE_DS_MAX = Model, "3ds Max scene", "application/x-3dsmax", "max", [Inside(OLE)];
    MAYA = Model, "Maya scene", "application/x-maya", "mb ma",
        [Magic(b"FOR4????Maya"), Magic(b"FOR8????????????Maya"), Text(b"//Maya")];
    CINEMA_4D = Model, "Cinema 4D scene", "application/x-cinema4d", "c4d", [Binary(1, b"C4D")],
        aliases "application/x-c4d";
    LIGHTWAVE = Model, "LightWave model", "image/x-lwo", "lwo", [Magic(b"FORM????LWO")];
    ALEMBIC = Model, "Alembic scene", "application/x-alembic", "abc", [Magic(b"Ogawa\xFF\0")];
    DRACO = Model, "Draco mesh", "application/vnd.google.draco", "drc",
        [Magic(b"DRACO\x01"), Magic(b"DRACO\x02")];
    // No model, but it must come after Draco, which is what most `.drc` files are.
    DIRAC = Video, "Dirac video", "video/x-dirac", "drc vc2", [Magic(b"BBCD\0")];
    U3D = Model, "Universal 3D model", "model/u3d", "u3d", [Magic(b"U3D\0")];
    PRC = Model, "PRC model", "model/prc", "prc", [Binary(0, b"PRC")];
    E57 = Model, "E57 point cloud", "model/e57", "e57", [Magic(b"ASTM-E57")];
    LAS = Model, "LAS point cloud", "application/vnd.las", "las", [Binary(0, b"LASF")],
        aliases "application/x-asprs";
    LAZ = Model, "compressed LAS point cloud", "application/vnd.laszip", "laz", [Binary(0, b"LASF")];

    // Maps and tracks.

    SHAPEFILE = Data, "shapefile", "application/vnd.shp", "shp", [Binary(0, b"\0\0\x27\x0A")],
        aliases "application/x-shapefile application/x-esri-shape";
    SHAPE_INDEX = Data, "shapefile index", "application/vnd.shx", "shx", [Binary(0, b"\0\0\x27\x0A")];
    GEOJSON = Data + passive, "GeoJSON map", "application/geo+json", "geojson", [Text(b"{")],
        aliases "application/vnd.geo+json";
    GEOPACKAGE = Data, "GeoPackage", "application/geopackage+sqlite3", "gpkg", [Inside(SQLITE)],
        aliases "application/x-geopackage";
    MBTILES = Data, "MBTiles map", "application/vnd.mapbox.mbtiles", "mbtiles", [Inside(SQLITE)];
    PMTILES = Data, "PMTiles map", "application/vnd.pmtiles", "pmtiles", [Magic(b"PMTiles\x03")];
    VECTOR_TILE = Data, "vector tile", "application/vnd.mapbox-vector-tile", "mvt",
        [Binary(0, b"\x1A"), Text(b"\x1A")];
    FLATGEOBUF = Data, "FlatGeobuf map", "application/vnd.flatgeobuf", "fgb", [Magic(b"fgb\x03fgb")];
    KML = Data, "KML map", "application/vnd.google-earth.kml+xml", "kml", [XML];
    GPX = Data, "GPX track", "application/gpx+xml", "gpx", [XML];
    TCX = Data, "Garmin activity", "application/vnd.garmin.tcx+xml", "tcx", [XML];
    FIT = Data, "FIT activity", "application/vnd.ant.fit", "fit",
        [Magic(b"\x0E???????.FIT"), Binary(8, b".FIT")];
    GML = Data, "GML map", "application/gml+xml", "gml", [XML];
    OSM = Data, "OpenStreetMap data", "application/vnd.openstreetmap.data+xml", "osm osc", [XML],
        aliases "application/x-osm+xml";
    OSM_PBF = Data, "binary OpenStreetMap data", "application/x-osm+pbf", "pbf",
        [Magic(b"\0\0\0?\x0A\x09OSMHeader")];
    QGIS = Data, "QGIS project", "application/x-qgis-project", "qgs qgz", [XML, Inside(ZIP)];
    ESRI_LAYER = Data, "ArcGIS layer", "application/x-esri-layer", "lyr", [Inside(OLE)];
    ERDAS = Data, "ERDAS raster", "application/x-erdas-hfa", "hfa", [Magic(b"EHFA_HEADER_TAG\0")];
    ENVI = Data, "ENVI raster header", "application/envi.hdr", "hdr", [Text(b"ENVI")];
    NITF = Data, "NITF image", "application/vnd.nitf", "ntf nitf",
        [Magic(b"NITF0"), Text(b"NITF0")], aliases "image/nitf";
    MRSID = Data, "MrSID image", "image/x-mrsid", "sid", [Binary(0, b"msid")], aliases "image/x-mrsid-image";
    ECW = Data, "ECW image", "image/x-ecw", "ecw", [Binary(0, b"e")];

    // Science and medicine.

    HDF5 = Data, "HDF5 data", "application/x-hdf5", "h5 hdf5 he5", [Magic(b"\x89HDF\r\n\x1A\n")],
        aliases "application/vnd.hdfgroup.hdf5", fits "application/x-hdf";
    HDF4 = Data, "HDF4 data", "application/x-hdf", "hdf hdf4 h4", [Magic(b"\x0E\x03\x13\x01"), Inside(HDF5)],
        aliases "application/vnd.hdfgroup.hdf4";
    NETCDF = Data, "NetCDF data", "application/x-netcdf", "nc nc4",
        [Magic(b"CDF\x01"), Magic(b"CDF\x02"), Magic(b"CDF\x05"), Inside(HDF5)], aliases "application/netcdf";
    CDF = Data, "NASA CDF data", "application/x-cdf", "cdf",
        [Magic(b"\xCD\xF3\0\x01"), Magic(b"\xCD\xF2\x60\x02")];
    GRIB = Data, "GRIB weather data", "application/x-grib", "grib grb grib2 grb2 grb1",
        [Magic(b"GRIB???\x01"), Magic(b"GRIB???\x02"), BINARY], aliases "application/wmo-grib";
    BUFR = Data, "BUFR weather data", "application/x-bufr", "bufr", [BINARY];
    MATLAB = Data, "MATLAB data", "application/x-matlab-data", "mat",
        [Magic(b"MATLAB 5.0 MAT-file"), Magic(b"MATLAB 7.3 MAT-file")];
    NUMPY = Data, "NumPy array", "application/x-npy", "npy", [Magic(b"\x93NUMPY?\0")],
        aliases "application/x-numpy-data";
    R_DATA = Data, "R data", "application/x-r-data", "rds rdata rda",
        [Inside(GZIP), Inside(XZ), Inside(BZIP2), BINARY];
    JUPYTER = Data, "Jupyter notebook", "application/x-ipynb+json", "ipynb", [Text(b"{")];
    MATHEMATICA = Data, "Mathematica notebook", "application/mathematica", "nb", [Text(b"(*")],
        aliases "application/vnd.wolfram.mathematica";
    SPSS = Data, "SPSS data", "application/x-spss-sav", "sav zsav", [Magic(b"$FL2@(#)"), Magic(b"$FL3@(#)")];
    SPSS_PORTABLE = Data, "portable SPSS data", "application/x-spss-por", "por", [TextWith(b"SPSS")];
    SAS = Data, "SAS data", "application/x-sas-data", "sas7bdat sd7", [Binary(12, b"\xC2\xEA\x81\x60")];
    SAS_CATALOG = Data, "SAS catalog", "application/x-sas-catalog", "sas7bcat", [Binary(12, b"\xC2\xEA\x81")];
    SAS_TRANSPORT = Data, "SAS transport file", "application/x-sas-xport", "xpt xport",
        [Text(b"HEADER RECORD"), Binary(0, b"HEADER RECORD")];
    STATA = Data, "Stata data", "application/x-stata-dta", "dta", [Magic(b"<stata_dta><header>"), BINARY];
    JMP = Data, "JMP data", "application/x-jmp-data", "jmp", [BINARY];
    ROOT = Data, "ROOT data", "application/x-root", "root", [Magic(b"root\0???\0\0\0")];
    GGUF = Data, "GGUF model weights", "application/x-gguf", "gguf", [Magic(b"GGUF?\0\0\0")];
    NIFTI = Data, "NIfTI scan", "application/x-nifti", "nii", [BINARY], aliases "image/x.nifti";
    NRRD = Data, "NRRD scan", "application/x-nrrd", "nrrd nhdr",
        [Magic(b"NRRD000"), Text(b"NRRD000")];
    SLIDE = Data, "whole-slide scan", "image/x-aperio-svs", "svs", [Inside(TIFF)];
    EDF = Data, "EDF biosignals", "application/x-edf", "edf", [Text(b"0       "), Binary(0, b"0       ")];
    HL7 = Data, "HL7 message", "application/hl7-v2", "hl7", [Text(b"MSH"), Text(b"FHS")],
        aliases "x-application/hl7-v2+er7";
    FCS = Data, "flow cytometry data", "application/vnd.isac.fcs", "fcs", [Text(b"FCS"), Binary(0, b"FCS")];
    BAM = Data, "BAM alignments", "application/x-bam", "bam", [Inside(GZIP)];
    CRAM = Data, "CRAM alignments", "application/x-cram", "cram", [Magic(b"CRAM\x02"), Magic(b"CRAM\x03")],
        aliases "application/cram";
    PROTEIN = Data, "protein structure", "chemical/x-pdb", "pdb ent",
        [Text(b"HEADER "), Text(b"ATOM "), Text(b"HETATM"), Text(b"REMARK "), Text(b"COMPND "),
            Text(b"CRYST1"), Text(b"TITLE "), Text(b"MODEL ")];
    CIF = Data, "crystal structure", "chemical/x-cif", "cif mmcif", [TEXT], aliases "chemical/x-mmcif";
    MOLFILE = Data, "molecule", "chemical/x-mdl-molfile", "mol", [TEXT];
    SDFILE = Data, "molecule list", "chemical/x-mdl-sdfile", "sdf",
        [TextWith(b"V2000"), TextWith(b"V3000"), TextWith(b"M  END")];
    MOL2 = Data, "Tripos molecule", "chemical/x-mol2", "mol2", [TEXT], aliases "application/vnd.sybyl.mol2";
    CML = Data, "molecule in XML", "chemical/x-cml", "cml", [XML];
    CHEMDRAW = Data, "ChemDraw drawing", "chemical/x-cdx", "cdx", [Magic(b"VjCD0100")];
    CDXML = Data, "ChemDraw drawing in XML", "application/vnd.chemdraw+xml", "cdxml", [XML];
    JCAMP = Data, "JCAMP-DX spectrum", "chemical/x-jcamp-dx", "jdx", [Text(b"##")];
    SBML = Data, "SBML model", "application/sbml+xml", "sbml", [XML];

    // Databases and tables.

    ACCESS = Data, "Access database", "application/vnd.ms-access", "mdb accdb mde accde",
        [Magic(b"\0\x01\0\0Standard Jet DB"), Magic(b"\0\x01\0\0Standard ACE DB")],
        aliases "application/x-msaccess application/msaccess";
    DBASE = Data, "dBASE table", "application/vnd.dbf", "dbf dbase", [BINARY],
        aliases "application/x-dbf application/dbase";
    FILEMAKER = Data, "FileMaker database", "application/x-filemaker", "fmp12 fp7 fp5 fp3",
        [Magic(b"\0\x01\0\0\0\x02\0\x01\0\x05\0\x02\0\x02\xC0")];
    DUCKDB = Data, "DuckDB database", "application/vnd.duckdb", "duckdb", [Binary(8, b"DUCK")];
    ARROW = Data, "Arrow table", "application/vnd.apache.arrow.file", "arrow feather", [Magic(b"ARROW1\0\0")];
    AVRO = Data, "Avro data", "application/avro", "avro", [Magic(b"Obj\x01")],
        aliases "application/vnd.apache.avro";
    ORC = Data, "ORC table", "application/vnd.apache.orc", "orc", [Binary(0, b"ORC")],
        aliases "application/x-orc";
    CBOR = Data, "CBOR data", "application/cbor", "cbor", [BINARY, TEXT];
    MSGPACK = Data, "MessagePack data", "application/vnd.msgpack", "msgpack", [BINARY],
        aliases "application/x-msgpack";
    BSON = Data, "BSON data", "application/bson", "bson", [BINARY];
    PLIST = Data, "property list", "application/x-plist", "plist bplist", [Magic(b"bplist0"), XML],
        aliases "application/x-bplist";
    JAVA_OBJECT = Data, "serialized Java object", "application/java-serialized-object", "ser",
        [Magic(b"\xAC\xED\0\x05")];
    JSON_LD = Data + passive, "JSON-LD data", "application/ld+json", "jsonld", [Text(b"{"), Text(b"[")];
    OWL_XML = Data, "OWL ontology", "application/owl+xml", "owx owl", [Xml(b"<Ontology")];
    RDF = Data, "RDF data", "application/rdf+xml", "rdf owl rdfs xmp", [XML];
    SPARQL_RESULTS = Data, "SPARQL results", "application/sparql-results+xml", "srx", [Xml(b"<sparql")];
    RSS = Data, "RSS feed", "application/rss+xml", "rss", [XML];
    ATOM = Data, "Atom feed", "application/atom+xml", "atom", [XML];

    // Accounts.

    OFX = Data, "OFX statement", "application/x-ofx", "ofx qfx", [Text(b"OFXHEADER"), XML],
        aliases "application/vnd.intu.qfx";
    QIF = Data, "Quicken interchange file", "application/x-qw", "qif", [Text(b"!")],
        aliases "application/qif";
    GNUCASH = Data, "GnuCash book", "application/x-gnucash", "gnucash", [XML, Inside(GZIP), Inside(SQLITE)];

    // Signatures and keys. Those that are written as text stay text.

    ASIC_E = Data, "signed container", "application/vnd.etsi.asic-e+zip", "asice sce bdoc edoc",
        [Inside(ZIP)], aliases "application/bdoc application/x-bdoc";
    ASIC_S = Data, "simple signed container", "application/vnd.etsi.asic-s+zip", "asics scs", [Inside(ZIP)];
    PKCS7 = Data, "signed or encrypted message", "application/pkcs7-mime", "p7m p7c p7z", [Binary(0, b"0")],
        aliases "application/x-pkcs7-mime";
    PKCS7_SIGNATURE = Data, "detached signature", "application/pkcs7-signature", "p7s", [Binary(0, b"0")],
        aliases "application/x-pkcs7-signature";
    PKCS7_CERTIFICATES = Data, "certificate bundle", "application/x-pkcs7-certificates", "p7b",
        [Binary(0, b"0")];
    PKCS12 = Data, "key store", "application/pkcs12", "p12 pfx", [Binary(0, b"0")],
        aliases "application/x-pkcs12";
    CERTIFICATE = Data, "certificate", "application/pkix-cert", "cer crt der", [Binary(0, b"0")],
        aliases "application/x-x509-ca-cert application/x-x509-cert";
    REVOCATIONS = Data, "revocation list", "application/pkix-crl", "crl", [Binary(0, b"0")];
    CERTIFICATE_REQUEST = Data, "certificate request", "application/pkcs10", "p10 csr", [Binary(0, b"0")];
    PRIVATE_KEY = Data, "private key", "application/pkcs8", "p8", [Binary(0, b"0")];
    TIMESTAMPED = Data, "timestamped data", "application/timestamped-data", "tsd", [Binary(0, b"0")];
    TIMESTAMP_QUERY = Data, "timestamp request", "application/timestamp-query", "tsq", [Binary(0, b"0")];
    TIMESTAMP_REPLY = Data, "timestamp", "application/timestamp-reply", "tsr", [Binary(0, b"0")];
    PKI_PATH = Data, "certification path", "application/pkix-pkipath", "pkipath", [Binary(0, b"0")];
    SECURITY_CATALOG = Data, "security catalog", "application/vnd.ms-pki.seccat", "cat", [Binary(0, b"0")];
    PGP_KEYS = Data, "OpenPGP key ring", "application/pgp-keys", "pkr skr", [BINARY];
    PGP = Data, "OpenPGP message", "application/pgp-encrypted", "pgp gpg", [BINARY];
    PGP_SIGNATURE = Data, "OpenPGP signature", "application/pgp-signature", "sig",
        [Binary(0, b"\x88"), Binary(0, b"\x89"), Binary(0, b"\xC2")];
    AXCRYPT = Data, "AxCrypt file", "application/x-axcrypt", "axx",
        [Magic(b"\xC0\xB9\x07\x2E\x4F\x93\xF1\x46")];
    JAVA_KEYS = Data, "Java key store", "application/x-java-keystore", "jks", [Magic(b"\xFE\xED\xFE\xED\0")];
    JCE_KEYS = Data, "Java JCE key store", "application/x-java-jce-keystore", "jceks",
        [Binary(0, b"\xCE\xCE\xCE\xCE")];
    KEEPASS = Data, "KeePass database", "application/x-keepass2", "kdbx",
        [Magic(b"\x03\xD9\xA2\x9A\x67\xFB\x4B\xB5")];

    // Traces and system files.

    PCAP = Data, "packet capture", "application/vnd.tcpdump.pcap", "pcap cap",
        [Magic(b"\xD4\xC3\xB2\xA1"), Magic(b"\xA1\xB2\xC3\xD4"), Magic(b"\x4D\x3C\xB2\xA1"),
            Magic(b"\xA1\xB2\x3C\x4D")];
    PCAPNG = Data, "pcapng packet capture", "application/x-pcapng", "pcapng",
        [Magic(b"\n\r\r\n????\x4D\x3C\x2B\x1A"), Magic(b"\n\r\r\n????\x1A\x2B\x3C\x4D")],
        aliases "application/vnd.tcpdump.pcapng";
    EVENT_LOG = Data, "Windows event log", "application/x-ms-evtx", "evtx", [Magic(b"ElfFile\0")];
    MINIDUMP = Data, "Windows crash dump", "application/x-dmp", "dmp mdmp", [Magic(b"MDMP\x93\xA7")];
    SYMBOLS = Data, "debugging symbols", "application/x-ms-pdb", "pdb",
        [Magic(b"Microsoft C/C++ MSF 7.00\r\n\x1A")];
    TIME_ZONE = Data, "time zone data", "application/tzif", "tzif", [Magic(b"TZif?\0\0\0")];
    NES = Data, "NES cartridge", "application/x-nes-rom", "nes", [Magic(b"NES\x1A")],
        aliases "application/x-nintendo-nes-rom application/x-nesrom";
    GAME_BOY = Data, "Game Boy cartridge", "application/x-gameboy-rom", "gb",
        [Binary(260, b"\xCE\xED\x66\x66")];
    GAME_BOY_COLOR = Data, "Game Boy Color cartridge", "application/x-gameboy-color-rom", "gbc",
        [Binary(260, b"\xCE\xED\x66\x66")];
    GAME_BOY_ADVANCE = Data, "Game Boy Advance cartridge", "application/x-gba-rom", "gba", [BINARY];
    SUPER_NES = Data, "Super NES cartridge", "application/vnd.nintendo.snes.rom", "sfc smc", [BINARY];
    NINTENDO_64 = Data, "Nintendo 64 cartridge", "application/x-n64-rom", "z64 n64 v64", [BINARY];
    NINTENDO_DS = Data, "Nintendo DS cartridge", "application/vnd.nintendo.nitro.rom", "nds", [BINARY],
        aliases "application/x-nintendo-ds-rom";
}
