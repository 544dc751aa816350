//! Everything that an operator can set.

mod choices;
mod passive;

use std::time::Duration;

use sniffgate_engine::{Profile, Window};

pub(crate) use self::passive::PassiveList;
pub use self::{
    choices::{Active, DefaultCharset, InvalidSetting, Mode},
    passive::InvalidPassiveType,
};
use crate::{decode::DecoderBudget, header::security_policy::SecurityPolicy};

/// The fields are described at the methods of [`PolicyBuilder`](crate::PolicyBuilder) that set them.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) mode: Mode,
    pub(crate) profile: Profile,
    pub(crate) window: Window,
    pub(crate) wait: Duration,
    pub(crate) decoder_memory: usize,
    pub(crate) decoder_budget: DecoderBudget,
    pub(crate) annotate: bool,
    pub(crate) find_format: bool,
    pub(crate) active: Active,
    pub(crate) security_policy: SecurityPolicy,
    pub(crate) revalidate: bool,
    pub(crate) names: bool,
    pub(crate) default_charset: DefaultCharset,
    pub(crate) probe: bool,
    pub(crate) passive: PassiveList,
}

impl Settings {
    pub(crate) fn new(mode: Mode) -> Self {
        Self {
            mode,
            profile: Profile::default(),
            window: Window::CLASSIC,
            wait: Duration::from_secs(1),
            decoder_memory: 64 << 20,
            decoder_budget: DecoderBudget::new(),
            annotate: true,
            find_format: false,
            active: Active::default(),
            security_policy: SecurityPolicy::default(),
            revalidate: true,
            names: true,
            default_charset: DefaultCharset::default(),
            probe: true,
            passive: PassiveList::default(),
        }
    }

    /// Whether these settings allow nothing that `other` forbids.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        match (self.mode, other.mode) {
            (Mode::Guard, Mode::Guard) => {
                self.active.strictness() >= other.active.strictness()
                    && (other.revalidate || !self.revalidate)
                    && (other.names || !self.names)
                    && self.security_policy == other.security_policy
                    && self.passive.is_subset_of(&other.passive)
            }
            (Mode::Guard, _) | (_, Mode::Observe) => true,
            (mode, other_mode) => mode == other_mode,
        }
    }
}
