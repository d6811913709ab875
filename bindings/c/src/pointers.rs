//! The caller's arrays and texts. No other file reads or writes through a raw pointer.
//!
//! These take only a C function's own arguments, and what they return must not outlive its call. The header asks that
//! such a pointer has as many items as its count says, and overlaps no other. All else is checked here.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::io::Write;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use bytemuck::Pod;

use crate::errors::{Outcome, count, eg_status, status};

/// A pointer to one item, which Rust takes as an optional reference.
pub fn given<T>(name: &str, pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or_else(|| format!("`{name}` is null").into())
}

/// The start of an array, as a slice may have it.
fn checked<T>(name: &str, first: *const T, count: usize) -> Outcome<NonNull<T>> {
    if count == 0 {
        return Ok(NonNull::dangling());
    }
    let first = given(name, NonNull::new(first.cast_mut()))?;
    if !first.is_aligned() {
        return Err(format!("`{name}` is not aligned to {} bytes", align_of::<T>()).into());
    }
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(format!("`{name}` has {count} items, which is more than memory can hold").into());
    }
    Ok(first)
}

pub fn text<'call>(name: &str, first: *const c_char) -> Outcome<&'call str> {
    let first = checked(name, first, 1)?;
    // SAFETY: It is not null, and the caller's text ends with a zero.
    let text = unsafe { CStr::from_ptr(first.as_ptr()) };
    text.to_str().map_err(|error| format!("`{name}` is not UTF-8, from byte {} on", error.valid_up_to()).into())
}

pub fn items<'call, T: Pod>(name: &str, first: *const T, count: usize) -> Outcome<&'call [T]> {
    let first = checked(name, first, count)?;
    // SAFETY: It has passed the checks, the caller has that many items there, and any bits are a valid `T`.
    Ok(unsafe { std::slice::from_raw_parts(first.as_ptr(), count) })
}

pub fn room<'call, T>(out: *mut T, count: usize) -> Outcome<&'call mut [MaybeUninit<T>]> {
    let first = checked("out", out, count)?;
    // SAFETY: It has passed the checks, and the caller has room there that nothing else uses during the call.
    Ok(unsafe { std::slice::from_raw_parts_mut(first.as_ptr().cast(), count) })
}

/// [`room`] for the library to fill, which takes only slices that have values.
pub fn zeroed<'call, T: Pod>(out: *mut T, count: usize) -> Outcome<&'call mut [T]> {
    let room = room(out, count)?;
    room.fill(MaybeUninit::new(T::zeroed()));
    // SAFETY: Each item has just been written.
    Ok(unsafe { room.assume_init_mut() })
}

/// The body of a function that writes one answer, if there is one.
pub fn answer<T>(out: Option<&mut MaybeUninit<T>>, find: impl FnOnce() -> Outcome<Option<T>>) -> eg_status {
    status(|| {
        let out = given("out", out)?;
        Ok(find()?.map(|found| out.write(found)).is_some())
    })
}

/// The body of a function that writes the items that fit, and counts them all.
pub fn list<T, I: IntoIterator<Item = T>>(out: *mut T, capacity: usize, find: impl FnOnce() -> Outcome<I>) -> i64 {
    count(|| {
        let room = room(out, capacity)?;
        let mut found = find()?.into_iter().fuse();
        let written = room.iter_mut().zip(&mut found).map(|(place, item)| place.write(item)).count();
        Ok(written + found.count())
    })
}

/// [`list`] for a text, if there is one. It is cut between characters, and always ends with a zero.
pub fn text_out<S: AsRef<str>>(out: *mut c_char, capacity: usize, find: impl FnOnce() -> Outcome<Option<S>>) -> i64 {
    count(|| {
        let room = room(out.cast::<u8>(), capacity)?;
        let found = find()?;
        let text = found.as_ref().map_or("", AsRef::as_ref);
        let fitting = &text[..text.floor_char_boundary(capacity.saturating_sub(1))];
        room.iter_mut().zip(fitting.bytes().chain([0])).for_each(|(place, byte)| _ = place.write(byte));
        Ok(if found.is_some() { text.len() + 1 } else { 0 })
    })
}

/// The room for an id or a village's name, with its zero.
pub const EG_NAME_SIZE: usize = 64;

/// A text that lies inside a struct. The longest id, a structure's, has 57 bytes.
pub fn name(text: impl Display) -> [c_char; EG_NAME_SIZE] {
    let mut bytes = [0_u8; EG_NAME_SIZE];
    write!(&mut bytes[..EG_NAME_SIZE - 1], "{text}").expect("a name fits its room");
    bytemuck::cast(bytes)
}
