//! What a run under a reference adds to the ordinary one: a permit, private executables, receipts and a gateway.

mod canaries;
mod charter;
mod checkout;
mod executables;
mod pinning;
mod receipts;

pub use charter::Charter;
pub use checkout::Checkout;
pub(crate) use executables::Copies;
pub use pinning::{build_receipt, reference};
pub(crate) use receipts::Receipts;
pub use receipts::{Step, StepReceipt};
