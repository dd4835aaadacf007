//! All that can go wrong in a call of this crate.

use crate::Report;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source has errors. The report has its warnings too.
    #[error("{0}")]
    Compile(Report),
}
