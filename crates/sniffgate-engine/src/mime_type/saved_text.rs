//! The `text/*` types that browsers save. They show every other one, markup aside, as plain text.

pub(crate) const IN_ALL: &[&str] = &[
    "text/calendar",
    "text/directory",
    "text/ldif",
    "text/qif",
    "text/rtf",
    "text/vcalendar",
    "text/vcard",
    "text/x-calendar",
    "text/x-csv",
    "text/x-qif",
    "text/x-vcalendar",
    "text/x-vcard",
    "text/x-vcf",
];

pub(crate) const IN_CHROMIUM_AND_FIREFOX: &[&str] = &[
    "text/comma-separated-values",
    "text/csv",
    "text/ofx",
    "text/tab-separated-values",
    "text/tsv",
    "text/vnd.sun.j2me.app-descriptor",
    "text/x-ms-contact",
    "text/x-ms-iqy",
    "text/x-ms-odc",
    "text/x-ms-rqy",
    "text/xsl",
];
