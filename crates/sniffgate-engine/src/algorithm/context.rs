//! What a resource was fetched for.

use crate::names::named_enum;

named_enum! {
    /// What a resource was fetched for. Editions before 2014 know only browsing, and sniff so in every context.
    ///
    /// ```
    /// use sniffgate_engine::Context;
    ///
    /// assert_eq!("audio-video".parse(), Ok(Context::AudioVideo));
    /// ```
    #[derive(Default)]
    pub enum Context {
        /// A page in a tab or a frame.
        #[default]
        Browsing = "browsing",
        /// An image, as in `<img>`.
        Image = "image",
        /// Media, as in `<audio>` or `<video>`.
        AudioVideo = "audio-video",
        /// A font, as in `@font-face`.
        Font = "font",
        /// A plugin's data, as in `<embed>`.
        Plugin = "plugin",
        /// A style sheet.
        Style = "style",
        /// A script.
        Script = "script",
        /// Subtitles or captions, as in `<track>`.
        TextTrack = "text-track",
        /// An application cache manifest.
        CacheManifest = "cache-manifest",
    }
}
