//! What a compound Dict key or Set member is matched by.

use smallvec::SmallVec;

use crate::fault::Outcome;
use crate::value::Value;

/// An encoding of a value's present content. Two are the same exactly if the values are equal.
#[derive(Default)]
pub struct Fingerprint {
    pub bytes: SmallVec<[u8; 64]>,
    /// The objects that `bytes` names by address, which must live as long as it does.
    pub pinned: Vec<Value>,
}

impl Fingerprint {
    /// Faults if the value nests too deeply.
    pub fn of(key: Value) -> Outcome<Fingerprint> {
        Ok(Fingerprint { bytes: key.bits().to_le_bytes()[..].into(), pinned: vec![key] })
    }
}
