//! A library's panic as an error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Calls into the library for `format`. If that panics, nothing is printed and the error says so.
///
/// The first call wraps the process's panic hook, which goes on to see every other panic.
pub fn guarded<T>(format: &str, call: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                usual(panic);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(was_guarded);
    result.map_err(|_| format!("the {format} library gave up on it"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering};

    /// The only test of this crate, since a process has one hook.
    #[test]
    fn only_a_guarded_panic_is_kept_from_the_hook() {
        static SEEN: AtomicUsize = AtomicUsize::new(0);
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            SEEN.fetch_add(1, Ordering::Relaxed);
            usual(panic);
        }));
        assert_eq!(guarded("XML", || 1), Ok(1));
        assert_eq!(guarded::<()>("XML", || panic!("inside")), Err("the XML library gave up on it".into()));
        assert_eq!(SEEN.load(Ordering::Relaxed), 0);
        assert!(panic::catch_unwind(|| panic!("outside")).is_err());
        assert_eq!(SEEN.load(Ordering::Relaxed), 1);
    }
}
