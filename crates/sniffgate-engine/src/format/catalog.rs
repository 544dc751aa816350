//! The table of formats: each one's name, labels and extensions, and the container that it is built on.
//!
//! A file is served under the first of its format's `labels`, and may keep any of the others. A `misspelt`
//! label is replaced by the first.

use super::{
    Family::{Archive, Audio, Data, Document, Font, Image, Model, Program, Video},
    Format,
    entry::{Entry, catalog, format, passive},
};

/// Tools that go by the file name give this to `.tar.gz` and its like too.
const TAR_LABEL: &[&str] = &["application/x-tar"];

catalog! {
    // Images that browsers show, or that phones write.

    PNG = passive(Image, "PNG image"),
        labels ["image/png", "image/apng"]
        misspelt ["image/x-png", "image/vnd.mozilla.apng", "application/png", "application/x-png"]
        extensions ["png", "apng"];
    JPEG = passive(Image, "JPEG image"),
        labels ["image/jpeg"]
        misspelt ["image/jpg", "image/jpe", "image/pjpeg", "image/jfif", "image/x-jpeg", "image/x-jpg",
            "application/jpeg", "application/jpg", "application/x-jpg"]
        extensions ["jpg", "jpeg", "jpe", "jfif", "jif", "pjpeg", "pjp"];
    GIF = passive(Image, "GIF image"),
        labels ["image/gif"] misspelt ["image/x-gif"] extensions ["gif"];
    WEBP = passive(Image, "WebP image"),
        labels ["image/webp"] misspelt ["image/x-webp"] extensions ["webp"];
    AVIF = passive(Image, "AVIF image").built_on(&[HEIF]),
        labels ["image/avif"] misspelt ["image/avif-sequence"] extensions ["avif", "avifs"];
    HEIC = passive(Image, "HEIC image").built_on(&[HEIF]).fits(&["image/heif", "image/heif-sequence"]),
        labels ["image/heic", "image/heic-sequence"] misspelt ["image/x-heic"] extensions ["heic", "heics"];
    // HEIF whose brands do not name its codec.
    HEIF = passive(Image, "HEIF image").container(),
        labels ["image/heif", "image/heif-sequence"]
        misspelt ["image/x-heif"]
        extensions ["heif", "heifs", "hif"];
    JPEG_XL = passive(Image, "JPEG XL image"),
        labels ["image/jxl"] misspelt ["image/jpegxl", "image/jpeg-xl"] extensions ["jxl"];
    JPEG_2000 = passive(Image, "JPEG 2000 image").container(),
        labels ["image/jp2", "image/jpx"]
        misspelt ["image/jpeg2000", "image/x-jp2"]
        extensions ["jp2", "jpf", "jpx"];
    BMP = passive(Image, "BMP image"),
        labels ["image/bmp"]
        misspelt ["image/x-bmp", "image/x-ms-bmp", "image/ms-bmp", "image/x-windows-bmp", "image/x-bitmap"]
        extensions ["bmp", "dib"];
    ICO = passive(Image, "Windows icon"),
        labels ["image/x-icon", "image/vnd.microsoft.icon"]
        misspelt ["image/ico", "image/icon", "image/x-ico", "image/x-win-bitmap"]
        extensions ["ico", "cur"];
    TIFF = passive(Image, "TIFF image").container(),
        labels ["image/tiff"]
        misspelt ["image/tif", "image/x-tiff", "image/x-tif"]
        extensions ["tif", "tiff"];
    SVG = format(Image, "SVG image"),
        labels ["image/svg+xml"] misspelt ["image/svg", "image/svg-xml"] extensions ["svg", "svgz"];

    // Camera RAW.

    DNG = format(Image, "DNG raw photo").built_on(&[TIFF, OTHER_RAW]),
        labels ["image/x-adobe-dng"] misspelt ["image/dng", "image/x-dng"] extensions ["dng"];
    CR2 = format(Image, "Canon CR2 raw photo").built_on(&[TIFF]),
        labels ["image/x-canon-cr2"] misspelt ["image/cr2"] extensions ["cr2"];
    CR3 = format(Image, "Canon CR3 raw photo"),
        labels ["image/x-canon-cr3"] misspelt ["image/cr3"] extensions ["cr3"];
    NEF = format(Image, "Nikon raw photo").built_on(&[TIFF, OTHER_RAW]),
        labels ["image/x-nikon-nef", "image/x-nikon-nrw"] misspelt ["image/nef"] extensions ["nef", "nrw"];
    ARW = format(Image, "Sony raw photo").built_on(&[TIFF, OTHER_RAW]),
        labels ["image/x-sony-arw", "image/x-sony-sr2", "image/x-sony-srf"]
        misspelt ["image/arw"]
        extensions ["arw", "sr2", "srf"];
    PEF = format(Image, "Pentax raw photo").built_on(&[TIFF, OTHER_RAW]),
        labels ["image/x-pentax-pef"] extensions ["pef"];
    ORF = format(Image, "Olympus raw photo"),
        labels ["image/x-olympus-orf"] extensions ["orf"];
    RW2 = format(Image, "Panasonic raw photo"),
        labels ["image/x-panasonic-rw2", "image/x-panasonic-raw"] extensions ["rw2", "rwl"];
    RAF = format(Image, "Fujifilm raw photo"),
        labels ["image/x-fuji-raf", "image/x-fujifilm-raf"] extensions ["raf"];
    OTHER_RAW = format(Image, "raw photo").container().built_on(&[TIFF]),
        labels ["image/x-dcraw", "image/x-samsung-srw", "image/x-hasselblad-3fr", "image/x-epson-erf",
            "image/x-kodak-dcr", "image/x-kodak-kdc", "image/x-mamiya-mef", "image/x-leaf-mos",
            "image/x-phaseone-iiq"]
        extensions ["raw", "srw", "3fr", "fff", "erf", "dcr", "kdc", "mef", "mos", "iiq"];

    // Images that need a program of their own.

    PSD = format(Image, "Photoshop image"),
        labels ["image/vnd.adobe.photoshop"]
        misspelt ["image/psd", "image/x-psd", "image/photoshop", "image/x-photoshop", "application/photoshop",
            "application/x-photoshop", "application/psd"]
        extensions ["psd", "psb"];
    XCF = format(Image, "GIMP image"),
        labels ["image/x-xcf"] misspelt ["image/xcf"] extensions ["xcf"];
    KRITA = format(Image, "Krita image").built_on(&[ZIP]),
        labels ["application/x-krita"] extensions ["kra"];
    OPEN_RASTER = format(Image, "OpenRaster image").built_on(&[ZIP]),
        labels ["image/openraster"] extensions ["ora"];
    ILLUSTRATOR = format(Image, "Illustrator drawing").built_on(&[PDF])
        .fits(&["application/pdf", "application/postscript"]),
        labels ["application/illustrator", "application/vnd.adobe.illustrator"] extensions ["ai"];
    JPEG_XR = format(Image, "JPEG XR image"),
        labels ["image/jxr", "image/vnd.ms-photo"] extensions ["jxr", "wdp"];
    EXR = format(Image, "OpenEXR image"),
        labels ["image/x-exr", "image/aces"] extensions ["exr"];
    DDS = format(Image, "DirectDraw texture"),
        labels ["image/vnd.ms-dds"] misspelt ["image/x-dds"] extensions ["dds"];
    KTX2 = format(Image, "KTX 2 texture"),
        labels ["image/ktx2"] extensions ["ktx2"];
    ICNS = format(Image, "Apple icon"),
        labels ["image/x-icns"] misspelt ["image/icns"] extensions ["icns"];
    WMF = format(Image, "Windows metafile"),
        labels ["image/wmf", "image/x-wmf", "application/x-msmetafile"] extensions ["wmf"];
    NETPBM = format(Image, "Netpbm image"),
        labels ["image/x-portable-anymap", "image/x-portable-bitmap", "image/x-portable-graymap",
            "image/x-portable-pixmap"]
        extensions ["pnm", "pbm", "pgm", "ppm"];
    DICOM = format(Image, "DICOM image").built_on(&[TIFF]),
        labels ["application/dicom"] extensions ["dcm", "dicom"];

    // Video. The window does not always show whether a picture comes with the sound, so either label fits.

    MP4 = passive(Video, "MP4 video").container(),
        labels ["video/mp4"]
        misspelt ["video/x-m4v", "video/m4v", "video/x-mp4", "video/mpeg4", "application/mp4",
            "video/mp4v-es", "video/iso.segment", "video/x-f4v"]
        extensions ["mp4", "m4v", "m4s", "f4v"];
    QUICKTIME = passive(Video, "QuickTime video").container().fits(&["video/mp4", "audio/mp4"]),
        labels ["video/quicktime"]
        misspelt ["video/x-quicktime", "video/mov"]
        extensions ["mov", "qt", "mqv"];
    THREE_GP = passive(Video, "3GP video").container().fits(&["video/3gpp2", "audio/3gpp2", "video/mp4"]),
        labels ["video/3gpp", "audio/3gpp"] misspelt ["video/3gp"] extensions ["3gp", "3gpp", "3ga"];
    THREE_G2 = passive(Video, "3G2 video").container().fits(&["video/3gpp", "audio/3gpp", "video/mp4"]),
        labels ["video/3gpp2", "audio/3gpp2"] misspelt ["video/3g2"] extensions ["3g2", "3gpp2"];
    WEBM = passive(Video, "WebM video").container(),
        labels ["video/webm"] misspelt ["video/x-webm"] extensions ["webm"];
    // Browsers record Matroska and call it WebM.
    MATROSKA = passive(Video, "Matroska video").container().fits(&["video/webm", "audio/webm"]),
        labels ["video/x-matroska"]
        misspelt ["video/matroska", "video/mkv", "video/x-mkv", "application/x-matroska"]
        extensions ["mkv"];
    OGG_VIDEO = passive(Video, "Ogg video").container().built_on(&[OGG])
        .fits(&["application/ogg", "audio/ogg"]),
        labels ["video/ogg"]
        misspelt ["video/x-ogg", "video/ogv", "video/x-theora+ogg", "video/x-ogm+ogg"]
        extensions ["ogv", "ogm"];
    // Ogg in which no known codec was seen.
    OGG = passive(Video, "Ogg stream").container(),
        labels ["application/ogg"] misspelt ["application/x-ogg"] extensions ["ogx"];
    AVI = passive(Video, "AVI video"),
        labels ["video/x-msvideo"]
        misspelt ["video/avi", "video/x-avi", "video/msvideo", "video/vnd.avi"]
        extensions ["avi"];
    MPEG_TS = passive(Video, "MPEG transport stream").container(),
        labels ["video/mp2t"]
        misspelt ["video/vnd.dlna.mpeg-tts", "video/mpegts", "video/x-mpegts"]
        extensions ["ts", "m2ts", "mts", "m2t"];
    MPEG = passive(Video, "MPEG video").container(),
        labels ["video/mpeg"]
        misspelt ["video/mpg", "video/x-mpeg", "video/mp2p", "video/mpeg-system", "video/x-mpeg2"]
        extensions ["mpg", "mpeg", "mpe", "m1v", "m2v", "vob"];
    FLV = passive(Video, "Flash video"),
        labels ["video/x-flv"] misspelt ["video/flv"] extensions ["flv"];
    ASF = passive(Video, "Windows Media stream").container(),
        labels ["video/x-ms-asf", "application/vnd.ms-asf"] extensions ["asf"];
    WMV = passive(Video, "Windows Media video").built_on(&[ASF]).fits(&["video/x-ms-asf"]),
        labels ["video/x-ms-wmv"] misspelt ["video/wmv"] extensions ["wmv"];
    HLS = passive(Video, "HLS playlist"),
        labels ["application/vnd.apple.mpegurl", "application/x-mpegurl", "audio/mpegurl", "audio/x-mpegurl"]
        misspelt ["application/mpegurl", "application/m3u8", "video/x-mpegurl", "video/m3u8", "audio/m3u"]
        extensions ["m3u8", "m3u"];

    // Audio.

    // Android's recorders write 3GP and call it M4A.
    M4A = passive(Audio, "M4A audio").container().built_on(&[MP4, THREE_GP, THREE_G2]).fits(&["video/mp4"]),
        labels ["audio/mp4"]
        misspelt ["audio/x-m4a", "audio/m4a", "audio/x-m4b", "audio/m4b", "audio/x-mp4", "audio/mp4a-latm",
            "audio/m4p", "audio/x-m4p", "audio/x-m4r", "audio/mp4a"]
        extensions ["m4a", "m4b", "m4p", "m4r", "f4a"];
    WEBM_AUDIO = passive(Audio, "WebM audio").container().built_on(&[WEBM]).fits(&["video/webm"]),
        labels ["audio/webm"] misspelt ["audio/x-webm", "audio/weba"] extensions ["weba"];
    MATROSKA_AUDIO = passive(Audio, "Matroska audio").container().built_on(&[MATROSKA])
        .fits(&["video/x-matroska", "video/webm", "audio/webm"]),
        labels ["audio/x-matroska"] misspelt ["audio/matroska", "audio/mka"] extensions ["mka"];
    OGG_AUDIO = passive(Audio, "Ogg audio").container().built_on(&[OGG])
        .fits(&["application/ogg", "video/ogg"]),
        labels ["audio/ogg"]
        misspelt ["audio/x-ogg", "audio/oga", "audio/opus", "audio/vorbis", "audio/x-vorbis+ogg",
            "audio/x-opus+ogg", "audio/x-flac+ogg", "audio/x-speex+ogg", "audio/x-vorbis", "audio/x-speex"]
        extensions ["ogg", "oga", "opus", "spx"];
    WMA = passive(Audio, "Windows Media audio").built_on(&[ASF]).fits(&["video/x-ms-asf"]),
        labels ["audio/x-ms-wma"] misspelt ["audio/wma"] extensions ["wma"];
    MP3 = passive(Audio, "MP3 audio"),
        labels ["audio/mpeg"]
        misspelt ["audio/mp3", "audio/x-mp3", "audio/x-mpeg", "audio/mpeg3", "audio/x-mpeg3",
            "audio/x-mpeg-3", "audio/mpg", "audio/x-mpg", "audio/mp2", "audio/x-mp2"]
        extensions ["mp3", "mp2", "mpga"];
    AAC = passive(Audio, "AAC audio"),
        labels ["audio/aac"]
        misspelt ["audio/x-aac", "audio/aacp", "audio/x-hx-aac-adts", "audio/vnd.dlna.adts"]
        extensions ["aac", "adts"];
    FLAC = passive(Audio, "FLAC audio"),
        labels ["audio/flac"] misspelt ["audio/x-flac", "application/x-flac"] extensions ["flac"];
    WAV = passive(Audio, "WAV audio"),
        labels ["audio/wav"]
        misspelt ["audio/x-wav", "audio/wave", "audio/x-wave", "audio/vnd.wave", "audio/x-pn-wav"]
        extensions ["wav"];
    AIFF = passive(Audio, "AIFF audio"),
        labels ["audio/x-aiff", "audio/aiff"]
        misspelt ["audio/aif", "audio/x-aifc"]
        extensions ["aiff", "aif", "aifc"];
    MIDI = passive(Audio, "MIDI music"),
        labels ["audio/midi"]
        misspelt ["audio/x-midi", "audio/mid", "audio/x-mid"]
        extensions ["mid", "midi", "kar"];
    AMR = passive(Audio, "AMR audio"),
        labels ["audio/amr"] misspelt ["audio/x-amr", "audio/amr-nb"] extensions ["amr"];
    AMR_WB = passive(Audio, "AMR-WB audio").fits(&["audio/amr"]),
        labels ["audio/amr-wb"] misspelt ["audio/x-amr-wb"] extensions ["awb"];
    CAF = passive(Audio, "Core Audio"),
        labels ["audio/x-caf"] misspelt ["audio/caf"] extensions ["caf"];
    AU = passive(Audio, "Sun audio"),
        labels ["audio/basic"] misspelt ["audio/x-au"] extensions ["au", "snd"];
    AC3 = passive(Audio, "Dolby Digital audio"),
        labels ["audio/ac3", "audio/x-ac3", "audio/eac3"]
        misspelt ["audio/vnd.dolby.dd-raw"]
        extensions ["ac3", "eac3"];
    WAVPACK = passive(Audio, "WavPack audio"),
        labels ["audio/x-wavpack"] misspelt ["audio/wavpack"] extensions ["wv"];

    // Fonts.

    WOFF = passive(Font, "WOFF font"),
        labels ["font/woff"]
        misspelt ["font/x-woff", "application/font-woff", "application/x-font-woff", "application/x-woff"]
        extensions ["woff"];
    WOFF2 = passive(Font, "WOFF2 font"),
        labels ["font/woff2"]
        misspelt ["application/font-woff2", "application/x-font-woff2"]
        extensions ["woff2"];
    // OpenType fonts may have TrueType outlines.
    TTF = passive(Font, "TrueType font").fits(&["font/otf"]),
        labels ["font/ttf"]
        misspelt ["font/sfnt", "font/truetype", "application/font-sfnt", "application/font-ttf",
            "application/x-font-ttf", "application/x-font-truetype"]
        extensions ["ttf"];
    OTF = passive(Font, "OpenType font"),
        labels ["font/otf"]
        misspelt ["font/opentype", "application/font-otf", "application/x-font-otf",
            "application/x-font-opentype", "application/vnd.ms-opentype"]
        extensions ["otf"];
    FONT_COLLECTION = passive(Font, "font collection"),
        labels ["font/collection"] misspelt ["font/ttc", "application/x-font-ttc"] extensions ["ttc", "otc"];
    EOT = passive(Font, "Embedded OpenType font"),
        labels ["application/vnd.ms-fontobject"] misspelt ["font/eot"] extensions ["eot"];

    // Documents.

    PDF = passive(Document, "PDF document").container(),
        labels ["application/pdf"]
        misspelt ["application/x-pdf", "application/acrobat", "application/vnd.pdf", "text/pdf", "text/x-pdf",
            "image/pdf"]
        extensions ["pdf"];
    WEBVTT = passive(Document, "WebVTT captions"),
        labels ["text/vtt"]
        misspelt ["text/webvtt", "text/x-vtt", "application/x-webvtt"]
        extensions ["vtt", "webvtt"];
    POSTSCRIPT = format(Document, "PostScript document").container(),
        labels ["application/postscript"] extensions ["ps", "eps"];
    RTF = format(Document, "RTF document"),
        labels ["application/rtf", "text/rtf"] misspelt ["application/x-rtf"] extensions ["rtf"];
    DJVU = format(Document, "DjVu document"),
        labels ["image/vnd.djvu", "image/vnd.djvu+multipage"]
        misspelt ["image/x-djvu"]
        extensions ["djvu", "djv"];
    EPUB = format(Document, "EPUB book").built_on(&[ZIP]),
        labels ["application/epub+zip"] misspelt ["application/epub"] extensions ["epub"];
    MOBI = format(Document, "Mobipocket book"),
        labels ["application/x-mobipocket-ebook", "application/vnd.amazon.ebook",
            "application/vnd.amazon.mobi8-ebook"]
        extensions ["mobi", "azw", "azw3"];
    COMIC_ZIP = format(Document, "comic book").built_on(&[ZIP]),
        labels ["application/vnd.comicbook+zip", "application/x-cbz"] extensions ["cbz"];
    COMIC_RAR = format(Document, "comic book").built_on(&[RAR]),
        labels ["application/vnd.comicbook-rar", "application/x-cbr"] extensions ["cbr"];
    XPS = format(Document, "XPS document").built_on(&[ZIP]),
        labels ["application/vnd.ms-xpsdocument", "application/oxps"] extensions ["xps", "oxps"];
    PAGES = format(Document, "Pages document").built_on(&[ZIP]),
        labels ["application/vnd.apple.pages", "application/x-iwork-pages-sffpages"] extensions ["pages"];
    NUMBERS = format(Document, "Numbers spreadsheet").built_on(&[ZIP]),
        labels ["application/vnd.apple.numbers", "application/x-iwork-numbers-sffnumbers"]
        extensions ["numbers"];
    KEYNOTE = format(Document, "Keynote presentation").built_on(&[ZIP]),
        labels ["application/vnd.apple.keynote", "application/x-iwork-keynote-sffkey"] extensions ["key"];

    // Microsoft Office before 2007, and the container that it uses.

    OLE = format(Document, "OLE compound file").container(),
        labels ["application/x-ole-storage", "application/x-cfb", "application/vnd.ms-office"]
        misspelt ["application/cdfv2"]
        extensions ["ole", "cfb"];
    DOC = format(Document, "Word document").built_on(&[OLE]),
        labels ["application/msword"]
        misspelt ["application/vnd.ms-word", "application/vnd.msword", "application/x-msword",
            "application/doc"]
        extensions ["doc", "dot"];
    XLS = format(Document, "Excel workbook").built_on(&[OLE]),
        labels ["application/vnd.ms-excel"]
        misspelt ["application/msexcel", "application/x-msexcel", "application/x-ms-excel",
            "application/excel", "application/x-excel", "application/xls", "application/vnd.msexcel"]
        extensions ["xls", "xlt", "xla"];
    PPT = format(Document, "PowerPoint presentation").built_on(&[OLE]),
        labels ["application/vnd.ms-powerpoint"]
        misspelt ["application/mspowerpoint", "application/powerpoint", "application/x-mspowerpoint"]
        extensions ["ppt", "pps", "pot"];
    MSG = format(Document, "Outlook message").built_on(&[OLE]),
        labels ["application/vnd.ms-outlook"] extensions ["msg", "oft"];
    VSD = format(Document, "Visio drawing").built_on(&[OLE]),
        labels ["application/vnd.visio"] extensions ["vsd"];
    PUBLISHER = format(Document, "Publisher document").built_on(&[OLE]),
        labels ["application/vnd.ms-publisher", "application/x-mspublisher"] extensions ["pub"];

    // Office Open XML. A file with a password is wrapped in OLE.

    DOCX = format(Document, "Word document").built_on(&[ZIP, OLE]),
        labels ["application/vnd.openxmlformats-officedocument.wordprocessingml.document"]
        extensions ["docx"];
    DOTX = format(Document, "Word template").built_on(&[ZIP, OLE]),
        labels ["application/vnd.openxmlformats-officedocument.wordprocessingml.template"]
        extensions ["dotx"];
    DOCM = format(Document, "Word document with macros").built_on(&[ZIP, OLE]),
        labels ["application/vnd.ms-word.document.macroenabled.12"] extensions ["docm"];
    DOTM = format(Document, "Word template with macros").built_on(&[ZIP, OLE]),
        labels ["application/vnd.ms-word.template.macroenabled.12"] extensions ["dotm"];
    XLSX = format(Document, "Excel workbook").built_on(&[ZIP, OLE]),
        labels ["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"] extensions ["xlsx"];
    XLTX = format(Document, "Excel template").built_on(&[ZIP, OLE]),
        labels ["application/vnd.openxmlformats-officedocument.spreadsheetml.template"] extensions ["xltx"];
    XLSM = format(Document, "Excel workbook with macros").built_on(&[ZIP, OLE]),
        labels ["application/vnd.ms-excel.sheet.macroenabled.12"] extensions ["xlsm"];
    XLTM = format(Document, "Excel template with macros").built_on(&[ZIP, OLE]),
        labels ["application/vnd.ms-excel.template.macroenabled.12"] extensions ["xltm"];
    XLSB = format(Document, "binary Excel workbook").built_on(&[ZIP, OLE]),
        labels ["application/vnd.ms-excel.sheet.binary.macroenabled.12"] extensions ["xlsb"];
    XLAM = format(Document, "Excel add-in").built_on(&[ZIP, OLE]),
        labels ["application/vnd.ms-excel.addin.macroenabled.12"] extensions ["xlam"];
    PPTX = format(Document, "PowerPoint presentation").built_on(&[ZIP, OLE]),
        labels ["application/vnd.openxmlformats-officedocument.presentationml.presentation"]
        extensions ["pptx"];
    PPSX = format(Document, "PowerPoint slide show").built_on(&[ZIP, OLE]),
        labels ["application/vnd.openxmlformats-officedocument.presentationml.slideshow"] extensions ["ppsx"];
    POTX = format(Document, "PowerPoint template").built_on(&[ZIP, OLE]),
        labels ["application/vnd.openxmlformats-officedocument.presentationml.template"] extensions ["potx"];
    PPTM = format(Document, "PowerPoint presentation with macros").built_on(&[ZIP, OLE]),
        labels ["application/vnd.ms-powerpoint.presentation.macroenabled.12"] extensions ["pptm"];
    PPSM = format(Document, "PowerPoint slide show with macros").built_on(&[ZIP, OLE]),
        labels ["application/vnd.ms-powerpoint.slideshow.macroenabled.12"] extensions ["ppsm"];
    VSDX = format(Document, "Visio drawing").built_on(&[ZIP, OLE]),
        labels ["application/vnd.ms-visio.drawing", "application/vnd.visio2013"] extensions ["vsdx"];

    // OpenDocument, and the formats of OpenOffice.org 1 before it.

    ODT = format(Document, "OpenDocument text").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.text"] extensions ["odt"];
    OTT = format(Document, "OpenDocument text template").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.text-template"] extensions ["ott"];
    ODM = format(Document, "OpenDocument master document").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.text-master"] extensions ["odm"];
    ODS = format(Document, "OpenDocument spreadsheet").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.spreadsheet"] extensions ["ods"];
    OTS = format(Document, "OpenDocument spreadsheet template").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.spreadsheet-template"] extensions ["ots"];
    ODP = format(Document, "OpenDocument presentation").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.presentation"] extensions ["odp"];
    OTP = format(Document, "OpenDocument presentation template").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.presentation-template"] extensions ["otp"];
    ODG = format(Document, "OpenDocument drawing").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.graphics"] extensions ["odg"];
    OTG = format(Document, "OpenDocument drawing template").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.graphics-template"] extensions ["otg"];
    ODC = format(Document, "OpenDocument chart").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.chart"] extensions ["odc"];
    ODF = format(Document, "OpenDocument formula").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.formula"] extensions ["odf"];
    ODB = format(Document, "OpenDocument database").built_on(&[ZIP]),
        labels ["application/vnd.oasis.opendocument.base"] extensions ["odb"];
    SXW = format(Document, "OpenOffice.org text").built_on(&[ZIP]),
        labels ["application/vnd.sun.xml.writer"] extensions ["sxw"];
    SXC = format(Document, "OpenOffice.org spreadsheet").built_on(&[ZIP]),
        labels ["application/vnd.sun.xml.calc"] extensions ["sxc"];
    SXI = format(Document, "OpenOffice.org presentation").built_on(&[ZIP]),
        labels ["application/vnd.sun.xml.impress"] extensions ["sxi"];

    // Archives are downloaded under any label, so every well-known one may stay.

    ZIP = format(Archive, "ZIP archive").container(),
        labels ["application/zip", "application/x-zip-compressed", "application/x-zip",
            "application/zip-compressed"]
        extensions ["zip"];
    GZIP = format(Archive, "gzip archive").container().fits(TAR_LABEL),
        labels ["application/gzip", "application/x-gzip", "application/x-gunzip",
            "application/gzip-compressed", "application/x-gzip-compressed"]
        extensions ["gz", "tgz", "gzip"];
    BZIP2 = format(Archive, "bzip2 archive").container().fits(TAR_LABEL),
        labels ["application/x-bzip2", "application/x-bzip", "application/bzip2"]
        extensions ["bz2", "tbz2", "tbz"];
    XZ = format(Archive, "xz archive").container().fits(TAR_LABEL),
        labels ["application/x-xz"] extensions ["xz", "txz"];
    ZSTD = format(Archive, "Zstandard archive").container().fits(TAR_LABEL),
        labels ["application/zstd", "application/x-zstd"] extensions ["zst", "tzst"];
    LZ4 = format(Archive, "LZ4 archive").container().fits(TAR_LABEL),
        labels ["application/x-lz4"] extensions ["lz4"];
    LZIP = format(Archive, "lzip archive").container().fits(TAR_LABEL),
        labels ["application/lzip", "application/x-lzip"] extensions ["lz"];
    SEVEN_ZIP = format(Archive, "7z archive").container(),
        labels ["application/x-7z-compressed"] extensions ["7z"];
    RAR = format(Archive, "RAR archive").container(),
        labels ["application/x-rar-compressed", "application/vnd.rar", "application/x-rar"]
        extensions ["rar"];
    TAR = format(Archive, "tar archive").container(),
        labels ["application/x-tar", "application/tar"] extensions ["tar"];
    CPIO = format(Archive, "cpio archive"),
        labels ["application/x-cpio"] extensions ["cpio"];
    CAB = format(Archive, "cabinet archive").container(),
        labels ["application/vnd.ms-cab-compressed"] extensions ["cab"];
    WARC = format(Archive, "web archive"),
        labels ["application/warc"] extensions ["warc"];

    // Packages. They are archives, which a browser saves and never runs.

    APK = format(Archive, "Android app").built_on(&[ZIP]),
        labels ["application/vnd.android.package-archive"] extensions ["apk"];
    AAR = format(Archive, "Android library").built_on(&[ZIP]),
        labels ["application/x-android-archive"] extensions ["aar"];
    JAR = format(Archive, "Java archive").built_on(&[ZIP]),
        labels ["application/java-archive", "application/x-java-archive", "application/x-jar"]
        extensions ["jar", "war", "ear"];
    XPI = format(Archive, "Firefox extension").built_on(&[ZIP]),
        labels ["application/x-xpinstall"] extensions ["xpi"];
    PASS = format(Archive, "Wallet pass").built_on(&[ZIP]),
        labels ["application/vnd.apple.pkpass"] extensions ["pkpass"];
    MSI = format(Archive, "Windows installer").built_on(&[OLE]),
        labels ["application/x-msi", "application/x-ms-installer", "application/x-windows-installer"]
        extensions ["msi", "msp"];
    DEB = format(Archive, "Debian package"),
        labels ["application/vnd.debian.binary-package", "application/x-deb", "application/x-debian-package"]
        extensions ["deb"];
    RPM = format(Archive, "RPM package"),
        labels ["application/x-rpm", "application/x-redhat-package-manager"] extensions ["rpm"];

    // Programs.

    ELF = format(Program, "ELF program").container(),
        labels ["application/x-executable", "application/x-elf", "application/x-pie-executable",
            "application/x-sharedlib", "application/x-object"]
        extensions ["elf", "so"];
    PE = format(Program, "Windows program").container(),
        labels ["application/vnd.microsoft.portable-executable", "application/x-msdownload",
            "application/x-msdos-program", "application/x-dosexec", "application/x-ms-dos-executable"]
        extensions ["exe", "dll", "scr", "efi"];
    MACH_O = format(Program, "Mach-O program"),
        labels ["application/x-mach-binary"] extensions ["dylib"];
    WASM = format(Program, "WebAssembly program"),
        labels ["application/wasm"] extensions ["wasm"];
    JAVA_CLASS = format(Program, "Java class"),
        labels ["application/java-vm", "application/x-java-applet", "application/x-java"]
        extensions ["class"];
    DEX = format(Program, "Dalvik program"),
        labels ["application/vnd.android.dex"] extensions ["dex"];
    FLASH = format(Program, "Flash program"),
        labels ["application/x-shockwave-flash", "application/vnd.adobe.flash.movie"] extensions ["swf"];

    // 3D models and technical drawings.

    GLB = format(Model, "glTF model").container(),
        labels ["model/gltf-binary"] extensions ["glb"];
    USDZ = format(Model, "USDZ model").built_on(&[ZIP]),
        labels ["model/vnd.usdz+zip", "model/vnd.pixar.usd", "model/usd"] extensions ["usdz"];
    THREE_MF = format(Model, "3MF model").built_on(&[ZIP]),
        labels ["model/3mf"] extensions ["3mf"];
    DWG = format(Model, "AutoCAD drawing"),
        labels ["image/vnd.dwg", "image/x-dwg", "application/acad"] extensions ["dwg"];

    // Data.

    SQLITE = format(Data, "SQLite database").container(),
        labels ["application/vnd.sqlite3", "application/x-sqlite3"] extensions ["sqlite", "sqlite3", "db"];
    PARQUET = format(Data, "Parquet table"),
        labels ["application/vnd.apache.parquet", "application/x-parquet"] extensions ["parquet"];
    FITS = format(Data, "FITS data"),
        labels ["application/fits", "image/fits"] extensions ["fits"];
    KMZ = format(Data, "KMZ map").built_on(&[ZIP]),
        labels ["application/vnd.google-earth.kmz"] extensions ["kmz"];
}
