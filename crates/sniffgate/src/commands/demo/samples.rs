//! The files that the host starts with. Their scripts only say that they ran.

pub struct SampleFile {
    pub name: &'static str,
    /// Empty for none.
    pub label: &'static str,
    pub lesson: &'static str,
    pub body: &'static [u8],
}

/// The one to try first.
pub const FIRST: &SampleFile = &ALL[0];

pub const ALL: &[SampleFile] = &[
    SampleFile {
        name: "invoice",
        label: "",
        lesson: "HTML with no label",
        body: include_bytes!("samples/invoice.html"),
    },
    SampleFile {
        name: "photo.png",
        label: "binary/octet-stream",
        lesson: "A picture with S3’s default label",
        body: include_bytes!("samples/photo.png"),
    },
    SampleFile {
        name: "logo.svg",
        label: "image/svg+xml",
        lesson: "A drawing that holds a script",
        body: include_bytes!("samples/logo.svg"),
    },
    SampleFile {
        name: "clip.mp4",
        label: "binary/octet-stream",
        lesson: "A video that nobody typed",
        body: include_bytes!("samples/clip.mp4"),
    },
    SampleFile {
        name: "notes.txt",
        label: "application/x-www-form-urlencoded",
        lesson: "UTF-8 text with curl’s default label",
        body: include_bytes!("samples/notes.txt"),
    },
    SampleFile {
        name: "avatar.jpg",
        label: "text/html",
        lesson: "A JPEG that is also a web page",
        body: include_bytes!("samples/avatar.jpg"),
    },
    SampleFile {
        name: "comment",
        label: "",
        lesson: "Markup that browsers disagree on",
        body: include_bytes!("samples/comment.html"),
    },
    SampleFile {
        name: "chart.png",
        label: "image/png, text/html",
        lesson: "Two types in one label",
        body: include_bytes!("samples/invoice.html"),
    },
];
