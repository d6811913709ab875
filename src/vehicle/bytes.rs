//! A buggy or a driver as bytes: a letter for its kind, the format's version, its fields, and a CRC-32 of all that.
//!
//! One function lists a type's fields, with their ranges, for both writing and reading. Saved games depend on its order.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use bytemuck::Pod;

use crate::error::{Error, check_range};

const VERSION: u8 = 3;
/// Metres, along each axis. No ground reaches so far.
pub(super) const FARTHEST: f64 = 1e16;

const _: () = assert!(cfg!(target_endian = "little"), "fields are copied as they lie in memory");

/// What goes to bytes by itself.
pub(super) trait Saved: Copy {
    const NAME: &str;
    const LETTER: u8;

    fn code(&mut self, codec: &mut Codec<'_>) -> Result<(), Error>;

    fn write(mut self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(400);
        bytes.extend([Self::LETTER, VERSION]);
        self.code(&mut Codec::Writing(&mut bytes)).expect("only reading checks");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Fills in a blank one.
    fn read(mut self, bytes: &[u8]) -> Result<Self, Error> {
        let refusal =
            |cause: String| Error::Bytes { message: format!("these are not the bytes of {}: {cause}", Self::NAME) };
        let Some((checked @ [letter, version, fields @ ..], sum)) = bytes.split_last_chunk() else {
            return Err(refusal(format!("there are only {}", bytes.len())));
        };
        let mut codec = Codec::Reading(fields);
        let cause = if *letter != Self::LETTER {
            "they start as something else".into()
        } else if crc32fast::hash(checked) != u32::from_le_bytes(*sum) {
            "they have been changed or cut short, so their checksum is wrong".into()
        } else if *version != VERSION {
            format!("they are of format version {version}, and this release reads version {VERSION}")
        } else {
            match (self.code(&mut codec), codec) {
                (Ok(()), Codec::Reading([])) => return Ok(self),
                (Ok(()), _) => "there are too many".into(),
                (Err(error), _) => error.to_string(),
            }
        };
        Err(refusal(cause))
    }
}

pub(super) enum Codec<'a> {
    Writing(&'a mut Vec<u8>),
    /// What is left.
    Reading(&'a [u8]),
}

impl Codec<'_> {
    /// A value of which no bits can do harm.
    pub fn any<T: Pod>(&mut self, value: &mut T) -> Result<(), Error> {
        match self {
            Self::Writing(bytes) => bytes.extend(bytemuck::bytes_of(value)),
            Self::Reading(left) => {
                let bytes = left.split_off(..size_of::<T>());
                *value = bytemuck::pod_read_unaligned(
                    bytes.ok_or_else(|| Error::Bytes { message: "there are too few".into() })?,
                );
            }
        }
        Ok(())
    }

    pub fn within<T: Pod + PartialOrd + Debug>(
        &mut self,
        name: &str,
        value: &mut T,
        range: RangeInclusive<T>,
    ) -> Result<(), Error> {
        self.any(value)?;
        self.check(|| check_range(name, *value, range))
    }

    /// Numbers of `f64` or vectors of them, none further from 0 than `limit`.
    pub fn up_to<T: Pod>(&mut self, name: &str, value: &mut T, limit: f64) -> Result<(), Error> {
        let numbers = bytemuck::cast_slice_mut::<_, f64>(std::slice::from_mut(value));
        numbers.iter_mut().try_for_each(|number| self.within(name, number, -limit..=limit))
    }

    pub fn flag(&mut self, flag: &mut bool) -> Result<(), Error> {
        let mut byte = u8::from(*flag);
        self.within("a flag", &mut byte, 0..=1)?;
        *flag = byte == 1;
        Ok(())
    }

    /// Codes whether there is a value. The caller then codes that, which starts as a `blank`.
    pub fn option<'v, T>(
        &mut self,
        option: &'v mut Option<T>,
        blank: impl FnOnce() -> T,
    ) -> Result<Option<&'v mut T>, Error> {
        let mut is_some = option.is_some();
        self.flag(&mut is_some)?;
        *option = is_some.then(|| option.take().unwrap_or_else(blank));
        Ok(option.as_mut())
    }

    /// Runs only when reading.
    pub fn check(&self, check: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        if matches!(self, Self::Reading(_)) { check() } else { Ok(()) }
    }
}
