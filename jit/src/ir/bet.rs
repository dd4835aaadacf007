//! A guard that moves before a loop is a bet: there it may fail although the loop would not have. The
//! code says which one it has lost, and its next version makes all the others again.

use aipo_vm::Value;
use aipo_vm::bytecode::Place;
use aipo_vm::value::encoding::INT_SHIFT;

/// What a guard before a loop tests of the instruction that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Kind,
    /// Anything else that the instruction itself would test.
    Condition,
    /// The last position that it may reach is within the length.
    LastPosition,
    /// The List that it reads is none of those that the loop writes.
    Apart,
}

/// It names the same guard in every version of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bet {
    pub place: Place,
    pub claim: Claim,
}

impl Bet {
    const CLAIMS: [Claim; 4] = [Claim::Kind, Claim::Condition, Claim::LastPosition, Claim::Apart];

    /// Never 0. The claim takes the bits that are free in the word of an Int.
    pub fn to_bits(self) -> u64 {
        self.place.to_value().bits() | (self.claim as u64 + 1)
    }

    pub fn from_bits(bits: u64) -> Option<Bet> {
        let claim = *Bet::CLAIMS.get((bits as u8).checked_sub(1)? as usize)?;
        Some(Bet { place: Place::from_value(Value::int((bits >> INT_SHIFT) as i64))?, claim })
    }
}
