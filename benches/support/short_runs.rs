//! Criterion's settings. They are apart from `support`, which `benches/peers` includes too.

use std::time::Duration;

use criterion::Criterion;

/// Short runs, unless the command line asks for longer ones.
pub fn criterion() -> Criterion {
    Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .sample_size(20)
        .nresamples(2000)
        .configure_from_args()
}
