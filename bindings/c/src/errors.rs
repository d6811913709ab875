//! How failures and panics become what C can read.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Compare it with `EG_OK`, since `EG_ERROR` is true too.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum eg_status {
    /// `eg_last_error` says why.
    EG_ERROR = -1,
    /// There is no answer, as for a ray that misses, and nothing was written.
    EG_NONE = 0,
    /// It is done, or the answer is written.
    EG_OK = 1,
}

/// Why the calling thread's last failed call failed, or "" if none has. Success does not clear it. The text lasts until
/// that thread's next failure, or its end.
#[unsafe(no_mangle)]
pub extern "C" fn eg_last_error() -> *const c_char {
    // A thread that is ending may have lost its message already.
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a function. `None` means that it failed or panicked, and that the thread has the message.
fn guarded<T>(body: impl FnOnce() -> Outcome<T>) -> Option<T> {
    let message = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(answer)) => return Some(answer),
        Ok(Err(error)) => error.to_string(),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("a bug in everground: {}", text.unwrap_or("it panicked"))
        }
    };
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    None
}

pub fn object<T>(body: impl FnOnce() -> Outcome<T>) -> Option<Box<T>> {
    guarded(body).map(Box::new)
}

pub fn free<T>(object: Option<Box<T>>) {
    guarded(|| {
        drop(object);
        Ok(())
    });
}

pub fn number(body: impl FnOnce() -> Outcome<Option<f64>>) -> f64 {
    guarded(body).flatten().unwrap_or(f64::NAN)
}

pub fn count(body: impl FnOnce() -> Outcome<usize>) -> i64 {
    guarded(body).map_or(eg_status::EG_ERROR as i64, |count| count as i64)
}

/// `body` says whether there is an answer.
pub fn status(body: impl FnOnce() -> Outcome<bool>) -> eg_status {
    match guarded(body) {
        Some(true) => eg_status::EG_OK,
        Some(false) => eg_status::EG_NONE,
        None => eg_status::EG_ERROR,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_error() -> String {
        LAST_ERROR.with_borrow(|last| last.to_str().unwrap().into())
    }

    #[test]
    fn a_panic_becomes_an_error() {
        assert_eq!(status(|| panic!("plain")), eg_status::EG_ERROR);
        assert_eq!(last_error(), "a bug in everground: plain");
        assert_eq!(count(|| std::panic::panic_any(String::from("a\0zero"))), -1);
        assert_eq!(last_error(), "a bug in everground: a\\0zero");
    }
}
