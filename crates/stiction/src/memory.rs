//! Whether the system would grant an amount of memory.

/// Whether the system grants so many numbers at once. It grants small pieces without end, and then kills the process.
pub(crate) fn has_memory_for(numbers: usize) -> bool {
    let mut probe = Vec::<f64>::new();
    let outcome = probe.try_reserve_exact(numbers);
    std::hint::black_box(&mut probe);
    outcome.is_ok()
}
