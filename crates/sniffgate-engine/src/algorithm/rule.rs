//! The names of the sniffing rules, as `Sniff-Status` and `explain` report them.

use crate::names::named_enum;

named_enum! {
    /// The part of the algorithm that decides the type. The label and the context select it, not the bytes.
    ///
    /// ```
    /// assert_eq!(sniffgate_engine::Rule::TextOrBinary.name(), "text-or-binary");
    /// ```
    pub enum Rule {
        /// The label is believed.
        Supplied = "supplied",
        /// The label is believed because the no-sniff flag is set.
        NoSniff = "nosniff",
        /// There is no usable label, so the bytes alone decide.
        Unknown = "unknown",
        /// The label is one that Apache put on every file that it did not know.
        TextOrBinary = "text-or-binary",
        /// An image signature overrules the label, which stands if none matches.
        Image = "image",
        /// An audio or video signature overrules the label, which stands if none matches.
        AudioVideo = "audio-video",
        /// A font signature overrules the label, which stands if none matches.
        Font = "font",
        /// A feed overrules the label, which stands if the resource is none.
        Feed = "feed",
        /// The context fixes the answer, whatever the bytes.
        Context = "context",
        /// Chromium drops a Microsoft Office label from bytes that are not in one of Office's containers.
        Office = "office",
    }
}
