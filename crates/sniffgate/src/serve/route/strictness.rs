use std::collections::BTreeSet;

use tower_sniffgate::{Active, Mode};

/// The settings of a route that bear on safety.
pub struct Strictness {
    pub mode: Mode,
    pub active: Active,
    pub revalidate: bool,
    /// To the passive list.
    pub added: BTreeSet<String>,
    pub removed: BTreeSet<String>,
}

impl Strictness {
    /// Whether these settings allow nothing that `other` forbids. Of two, neither may cover the other.
    pub fn covers(&self, other: &Self) -> bool {
        let rank = |active| {
            [Active::Sandbox, Active::Text, Active::Download].iter().position(|&each| each == active)
        };
        match (self.mode, other.mode) {
            (Mode::Guard, Mode::Guard) => {
                rank(self.active) >= rank(other.active)
                    && self.revalidate <= other.revalidate
                    && self.added.is_subset(&other.added)
                    && self.removed.is_superset(&other.removed)
            }
            (Mode::Guard, _) | (_, Mode::Observe) => true,
            (mode, other) => mode == other,
        }
    }
}
