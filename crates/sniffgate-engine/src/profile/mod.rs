//! Whose sniffing to reproduce: each edition and browser, how it reads a label, and the sniffer that runs it.

mod charset;
pub(crate) mod chromium;
mod clauses;
mod editions;
pub(crate) mod firefox;
mod label;
mod markup;
mod read;
mod rules;
mod sniffer;
pub(crate) mod webkit;

use self::rules::ProfileRules;
pub use self::{label::Label, sniffer::Sniffer};
use crate::{bytes::Window, names::named_enum};

named_enum! {
    /// An edition of the specification, or a browser.
    ///
    /// ```
    /// use sniffgate_engine::Profile;
    ///
    /// assert_eq!("HTML5-2008".parse(), Ok(Profile::Html5_2008));
    /// assert_eq!(Profile::default().name(), "whatwg");
    /// ```
    #[derive(Default)]
    pub enum Profile {
        /// Today's WHATWG MIME Sniffing standard, with Fetch's reading of the header fields.
        #[default]
        Whatwg = "whatwg",
        /// WHATWG MIME Sniffing of 17 January 2014.
        Whatwg2014 = "whatwg-2014",
        /// HTML 5 of 7 July 2008.
        Html5_2008 = "html5-2008",
        /// HTML 5 of August 2007, as Dan Connolly's draft quotes it.
        Html5_2007 = "html5-2007",
        /// The 2008 edition, finding feeds as Firefox did in 2009.
        FeedsFirefox2009 = "feeds-firefox-2009",
        /// The 2008 edition, finding feeds as Internet Explorer 7 did.
        FeedsIe7 = "feeds-ie7",
        /// The 2008 edition, with the RSS 1.0 steps proposed in 2009 for Adam Barth's draft.
        FeedsAbarth2009 = "feeds-abarth-2009",
        /// Chromium 156, as measured on Linux.
        Chromium = "chromium",
        /// Firefox 153, as measured on Linux.
        Firefox = "firefox",
        /// WebKitGTK 2.50, as measured on Linux. It is not Safari, whose network layer sniffs by other rules.
        Webkit = "webkit",
    }
}

impl Profile {
    /// How many bytes the profile reads: 1445 today, 512 in the older editions and in WebKitGTK, 1024 in
    /// Chromium, and up to 8096 in Firefox.
    #[inline]
    pub fn window(self) -> Window {
        self.rules().window
    }

    #[inline]
    fn rules(self) -> &'static ProfileRules {
        match self {
            Self::Whatwg => &editions::WHATWG,
            Self::Whatwg2014 => &editions::WHATWG_2014,
            Self::Html5_2008 => &editions::HTML5_2008,
            Self::Html5_2007 => &editions::HTML5_2007,
            Self::FeedsFirefox2009 => &editions::FIREFOX_2009,
            Self::FeedsIe7 => &editions::IE7,
            Self::FeedsAbarth2009 => &editions::ABARTH_2009,
            Self::Chromium => &chromium::RULES,
            Self::Firefox => &firefox::RULES,
            Self::Webkit => &webkit::RULES,
        }
    }
}
