//! The documents and rules of the Official path. Runner, verifier, gateway and publisher all apply these.

mod permit;
mod reference;
mod refusal;
mod rules;
mod statements;

pub use permit::{Permit, Purpose};
pub use reference::{Custody, Identity, ListedTask, Reference, Signed, Standing};
pub use refusal::{Ground, Refusal};
pub use rules::check_complete;
pub use statements::{
    Admission, BuildReceipt, Cause, Disclosure, Objection, Publication, Qualification, Withdrawal,
};
