//! The memory budget that all the decoders in the process share.

use std::sync::LazyLock;

use sniffgate_policy::DecoderBudget;

/// The budget in which every layer counts its decoders. A policy that is used beside them can share it.
///
/// Programs build layers for each route, worker, connection or reload, and a budget for each of those would bound
/// nothing.
pub fn of_process() -> DecoderBudget {
    static BUDGET: LazyLock<DecoderBudget> = LazyLock::new(DecoderBudget::new);
    BUDGET.clone()
}
