//! The memory budget that all the decoders in the process share.

use std::sync::LazyLock;

use sniffgate_policy::DecoderBudget;

/// Every layer counts its decoders here. Programs build layers for each route, worker, connection or reload,
/// and a budget for each of those would bound nothing.
pub(crate) fn of_process() -> DecoderBudget {
    static BUDGET: LazyLock<DecoderBudget> = LazyLock::new(DecoderBudget::new);
    BUDGET.clone()
}
