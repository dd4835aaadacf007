//! The digits of an Int, made in a word. Reading a word back from digits that were stored one by one would
//! wait for those stores.

/// The text of an Int from 0 to 99,999,999, first byte lowest, and its length.
#[inline(always)]
pub fn short_digits(int: i64) -> Option<(u64, usize)> {
    let int = u64::try_from(int).ok().filter(|int| *int < 100_000_000)?;
    // Each step halves the lanes, and divides all of them with one multiplication.
    let fours = (int / 10_000) | ((int % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let pairs = hundreds | ((fours - 100 * hundreds) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000F_000F_000F_000F;
    let digits = tens | ((pairs - 10 * tens) << 8);
    let leading_zeros = (digits | (1 << 56)).trailing_zeros() / 8;
    Some(((digits | 0x3030_3030_3030_3030) >> (8 * leading_zeros), 8 - leading_zeros as usize))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lane_value_gives_its_digits() {
        for int in (0..10_000).flat_map(|lane| [lane, lane * 10_000, lane * 10_000 + 9_999]) {
            let (word, length) = short_digits(int).unwrap();
            assert_eq!(&word.to_le_bytes()[..length], int.to_string().as_bytes());
        }
        assert_eq!([-1, 100_000_000].map(short_digits), [None; 2]);
    }
}
