//! Which noise each layer and each scatter rule has.
//!
//! One with no `seed` of its own takes one of the world's, by its `seed_index`. A recipe that is typed may leave
//! those out, and they then follow the order of its tables. One that we write names them all, so that
//! inserting or moving a table changes no other.

use super::{Band, Layer, Recipe, ScatterGrid, ScatterRule};
use crate::error::Error;
use crate::random::Random;
use crate::settings::{Settings, Value};

#[derive(Clone, Copy)]
enum Seed {
    Own(u64),
    /// From 1.
    Index(u32),
}

impl Seed {
    fn mixed_into(self, random: &Random) -> Random {
        match self {
            Self::Own(seed) => random.branch_text("own").branch(seed),
            Self::Index(index) => random.branch(u64::from(index) - 1),
        }
    }
}

/// Gives each that is `None` the least number from 1 that no other has.
fn fill_gaps(numbers: Vec<&mut Option<u32>>) {
    let taken: Vec<u32> = numbers.iter().filter_map(|number| **number).collect();
    let mut free = (1..).filter(|number| !taken.contains(number));
    numbers.into_iter().for_each(|number| *number = number.or_else(|| free.next()));
}

impl Layer {
    /// Its `seed` and its `seed_index`. `None` for a kind that has no noise.
    fn seed_keys(&mut self) -> Option<(Option<u64>, &mut Option<u32>)> {
        let mut values = self.fields().into_iter().map(|field| field.value);
        let seed = values.find_map(|value| if let Value::Seed(seed) = value { Some(*seed) } else { None })?;
        let Value::OptionalCount(index) = values.next()? else { return None };
        Some((seed, index))
    }

    /// Its `seed_index`, if that is what seeds it.
    fn seed_index(&mut self) -> Option<&mut Option<u32>> {
        self.seed_keys().and_then(|(seed, index)| seed.is_none().then_some(index))
    }
}

impl Recipe {
    /// Fills in each `seed_index` and each rule's `id` that is left out. The world stays the same, and from then on
    /// its layers and rules keep their noise and their ids however they are moved. Printing a recipe does this too.
    pub fn pin_seeds(&mut self) {
        for kind in Layer::KINDS {
            let alike = self.layers.iter_mut().filter(|layer| layer.kind() == *kind);
            fill_gaps(alike.filter_map(Layer::seed_index).collect());
        }
        let unseeded = self.scatter.iter_mut().filter(|rule| rule.seed.is_none());
        let indices = unseeded.map(|rule| {
            rule.seed_index = rule.seed_index.or(rule.id);
            &mut rule.seed_index
        });
        fill_gaps(indices.collect());
        fill_gaps(self.scatter.iter_mut().map(|rule| &mut rule.id).collect());
        for rule in &mut self.scatter {
            rule.seed_index = rule.seed_index.filter(|_| rule.seed_index != rule.id);
        }
    }

    /// All but the edits, with the seeds pinned.
    pub(crate) fn pinned_settings(&self) -> Self {
        let mut settings = self.without_edits();
        settings.pin_seeds();
        settings
    }

    /// The same, less each index and id that follows from the order. Revisions hash this, so that
    /// naming them changes none.
    pub(crate) fn briefest_settings(&self) -> Self {
        let mut settings = self.pinned_settings();
        for kind in Layer::KINDS {
            let alike = settings.layers.iter_mut().filter(|layer| layer.kind() == *kind);
            for (turn, index) in (1..).zip(alike.filter_map(Layer::seed_index)) {
                index.take_if(|index| *index == turn);
            }
        }
        for (turn, rule) in (1..).zip(settings.scatter.iter_mut().filter(|rule| rule.seed.is_none())) {
            rule.seed_index = rule.seed_index.or(rule.id).filter(|index| *index != turn);
        }
        for (turn, rule) in (1..).zip(&mut settings.scatter) {
            rule.id.take_if(|id| *id == turn);
        }
        settings
    }

    /// The noise of each layer.
    pub(crate) fn layer_streams(&self) -> Vec<Random> {
        let stream = |mut layer: Layer| {
            let of_kind = Random::new(self.seed).branch_text(layer.kind());
            let seed = layer.seed_keys().and_then(|(seed, index)| seed.map(Seed::Own).or(index.map(Seed::Index)));
            seed.unwrap_or(Seed::Index(1)).mixed_into(&of_kind)
        };
        self.pinned_settings().layers.into_iter().map(stream).collect()
    }

    /// The seeds of the patterns of borders and of stands, and the noise of all other scenery.
    pub(crate) fn scenery_streams(&self) -> ([u64; 2], Random) {
        // The complement keeps these streams apart from the layers'.
        let mut random = Random::new(!self.seed);
        ([random.bits(), random.bits()], random)
    }

    /// The grid of each scatter rule, and after all those, the grids of the power laws' further bands.
    pub(crate) fn scatter_grids(&self) -> Vec<ScatterGrid> {
        let (_, random) = self.scenery_streams();
        let grid = |rule: &ScatterRule, band: Option<Band>| {
            let id = rule.id.expect("it is pinned");
            let seed = rule.seed.map_or(Seed::Index(rule.seed_index.unwrap_or(id)), Seed::Own);
            let random = seed.mixed_into(&random);
            let random = band.map_or(random.clone(), |band| random.branch_text("band").branch(band.index.into()));
            ScatterGrid { rule_id: id as u8, spacing: band.map_or(rule.spacing, |band| band.spacing), band, random }
        };
        let rules = self.pinned_settings().scatter;
        let further = rules.iter().flat_map(|rule| rule.bands().skip(1).map(|band| grid(rule, Some(band))));
        rules.iter().map(|rule| grid(rule, rule.bands().next())).chain(further).collect()
    }

    pub(super) fn check_rule_ids(&self) -> Result<(), Error> {
        for (index, rule) in self.scatter.iter().enumerate() {
            if let Some(id) = rule.id.filter(|_| self.scatter[..index].iter().any(|earlier| earlier.id == rule.id)) {
                let allowed = "one that no earlier rule has; leave it out to get a free one";
                return Err(Error::out_of_range(format_args!("scatter {}: id", index + 1), id, allowed));
            }
        }
        Ok(())
    }
}
