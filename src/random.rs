//! SplitMix64 (Steele, Lea and Flood, 2014). It is written out here because heights depend on its
//! exact output, which no dependency promises.

/// A stream of well-mixed numbers. A chain of branches makes it a hash of their keys.
#[derive(Clone, Debug)]
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    /// An unrelated stream for each `key`. It does not advance `self`.
    pub fn branch(&self, key: u64) -> Self {
        Self::new(self.0 ^ mix(key.wrapping_add(GOLDEN)))
    }

    pub fn branch_text(&self, text: &str) -> Self {
        text.bytes().fold(self.clone(), |random, byte| random.branch(byte.into()))
    }

    /// All holes are alike, and so are the two zeros.
    pub fn branch_heights(&self, heights: &[f32]) -> Self {
        let key = |height: &f32| if height.is_nan() { u64::MAX } else { (height + 0.0).to_bits().into() };
        heights.iter().fold(self.clone(), |random, height| random.branch(key(height)))
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN);
        mix(self.0)
    }

    pub fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[(self.bits() % items.len() as u64) as usize]
    }

    /// Uniform in `low..high`.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        let unit = (self.bits() >> 11) as f64 / (1u64 << 53) as f64;
        low + (high - low) * unit
    }
}

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

#[inline]
pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}
