//! Unsigned LEB128, and the zigzag that makes a small negative number a small unsigned one.

#[inline]
pub(super) fn push(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

/// None if the bytes end first, or the number doesn't fit a `T`.
#[inline]
pub(super) fn take<T: TryFrom<u64>>(rest: &mut std::slice::Iter<'_, u8>) -> Option<T> {
    let mut value = 0;
    for shift in (0..8 * size_of::<T>()).step_by(7) {
        let byte = *rest.next()?;
        value |= u64::from(byte & 0x7f).checked_mul(1 << shift)?;
        if byte < 0x80 {
            return value.try_into().ok();
        }
    }
    None
}

#[inline]
pub(super) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline]
pub(super) fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}
