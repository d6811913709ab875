//! Cubics: Catmull-Rom splines through a field's samples, and the smooth step.

/// The splines leave the range of their 4 × 4 samples by at most this share of it: (1.25² - 1) / 2.
/// Nor do their weights differ from bilinear ones by more, each way.
pub const OVERSHOOT: f64 = 0.29;

/// The surface over the middle cell of 4 × 4 samples, row by row.
pub fn surface(samples: [[f64; 4]; 4], share: glam::DVec2) -> f64 {
    spline(samples.map(|row| spline(row, share.x)), share.y)
}

/// The curve from `b` to `c`. Where an outer sample is missing, the line through the two runs on.
fn spline([a, b, c, d]: [f64; 4], share: f64) -> f64 {
    // Exactly on a sample, a hole beside it must not count.
    if share == 0.0 || share == 1.0 {
        return if share == 0.0 { b } else { c };
    }
    let slope = |before: f64, after: f64| if (after - before).is_nan() { c - b } else { (after - before) / 2.0 };
    let start = slope(a, c);
    let end = slope(b, d);
    let rise = c - b;
    b + share * (start + share * (3.0 * rise - 2.0 * start - end + share * (start + end - 2.0 * rise)))
}

/// From 0 to 1, level at both ends.
pub fn smoothstep(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}
