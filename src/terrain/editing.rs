//! A terrain with one more edit.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec2;

use super::Terrain;
use crate::error::{Error, check_range};
use crate::field::MAX_HEIGHT;
use crate::recipe::edit::Action;
use crate::recipe::{Edit, Origin, PropId};
use crate::scenery::{Placed, Scenery};
use crate::source::Source;
use crate::source::edited::{Change, Edited, Log, Zone};

/// Metres of its banks that an edit clears, so that no boulder reaches onto a road.
const VERGE: f64 = 4.0;

impl Terrain {
    /// This terrain with one more edit, which every query sees. `self` stays as it is, and the two
    /// share nearly all of their memory, so undoing is keeping the old one.
    ///
    /// An edit is refused if a value is outside its range, or if it lies wholly off the ground.
    ///
    /// ```
    /// use everground::{Edit, Terrain, glam::DVec2};
    ///
    /// let before = Terrain::new(1);
    /// let after = before.edited(&Edit::crater(DVec2::ZERO, 8.0, 3.0))?;
    /// let depth = before.height(0.0, 0.0).unwrap() - after.height(0.0, 0.0).unwrap();
    /// assert!((depth - 3.0).abs() < 1e-3);
    /// # Ok::<(), everground::Error>(())
    /// ```
    pub fn edited(&self, edit: &Edit) -> Result<Terrain, Error> {
        let mut draft = self.draft(1)?;
        draft.apply(edit)?;
        Ok(self.with_source(draft.ground, draft.scenery))
    }

    /// [`edited`](Self::edited) for each in turn, but quicker. An error says which edit it is about.
    pub fn with_edits(&self, edits: &[Edit]) -> Result<Terrain, Error> {
        if edits.is_empty() {
            return Ok(self.clone());
        }
        let mut draft = self.draft(edits.len())?;
        for (number, edit) in (1..).zip(edits) {
            draft.apply(edit).map_err(|error| match error {
                Error::OutOfRange { name, value, allowed } => {
                    Error::OutOfRange { name: format!("edit {number}: {name}"), value, allowed }
                }
                other => other,
            })?;
        }
        Ok(self.with_source(draft.ground, draft.scenery))
    }

    /// A copy of its edits, the oldest first.
    pub fn edits(&self) -> Vec<Edit> {
        self.edited.as_ref().map_or_else(Vec::new, |edited| edited.log.edits())
    }

    fn draft(&self, more: usize) -> Result<Draft, Error> {
        let ground = self.edited.as_deref().cloned().unwrap_or_else(|| Edited::new(self.source.clone()));
        check_range("the number of edits", ground.log.len() + more, 0..=Edit::MAX_COUNT)?;
        Ok(Draft { ground, scenery: self.scenery.clone() })
    }

    pub(super) fn with_source(&self, ground: Edited, scenery: Arc<Scenery>) -> Self {
        let heights = Some(ground.heights()).filter(|[low, high]| low <= high).unwrap_or_default();
        let ground = Arc::new(ground);
        Self {
            grid: self.grid,
            source: ground.clone(),
            edited: Some(ground),
            scenery,
            tiling: self.tiling.clone(),
            heights,
        }
    }

    /// It changes with every edit, and costs next to nothing.
    #[inline]
    pub(crate) fn edits_hash(&self) -> u64 {
        self.edited.as_ref().map_or(0, |edited| edited.log.hash())
    }

    /// Picks out what an engine must make again when `other` takes this terrain's place. The test is given the least
    /// and the greatest (x, z) of a rectangle, and is true wherever the ground, its cover or its props may differ.
    ///
    /// If the two differ only by edits, made or undone, that is near those edits. Otherwise it is everywhere.
    pub fn differences<'a>(&'a self, other: &'a Terrain) -> impl Fn(DVec2, DVec2) -> bool + 'a {
        let changes = self.changes_from(other);
        move |min, max| changes.as_ref().is_none_or(|changes| self.is_near_any(changes, [min, max]))
    }

    /// A point of the ground goes by its triangle, whose vertices are up to a cell away.
    pub(crate) fn is_near_any(&self, changes: &[&Change], [min, max]: [DVec2; 2]) -> bool {
        changes.iter().any(|change| change.zone.gaps([min - self.cell_size(), max + self.cell_size()]).is_some())
    }

    /// Where it differs from another terrain, if edits are all that they differ by.
    pub(crate) fn changes_from<'a>(&'a self, other: &'a Self) -> Option<Vec<&'a Change>> {
        let unedited = |terrain: &'a Self| terrain.edited.as_ref().map_or(&terrain.source, |edited| &edited.inner);
        let [own, others] = [self, other].map(|terrain| terrain.edited.as_ref().map(|edited| &edited.log));
        let is_related = Arc::ptr_eq(unedited(self), unedited(other)) && self.scenery.has_same_rules(&other.scenery);
        is_related.then(|| Log::differences(own, others))
    }
}

/// A terrain that is being edited. What it alone owns is changed in place.
struct Draft {
    ground: Edited,
    scenery: Arc<Scenery>,
}

impl Draft {
    fn apply(&mut self, edit: &Edit) -> Result<(), Error> {
        edit.check()?;
        let one_prop = |place| Change { zone: Zone::point(place), is_one_prop: true };
        let change = match (&edit.action, Zone::of(edit)?) {
            (&Action::RemoveProp(id), _) => {
                Arc::make_mut(&mut self.scenery).prop_edits.remove(id);
                self.place_of(id).map(one_prop)
            }
            (&Action::PlaceProp { kind, centre: place, height }, _) => {
                self.check_on_ground(&Zone::point(place))?;
                // A prop's own turn is anticlockwise.
                let placed = Placed { kind, place, height, turn: (TAU - edit.turn().to_radians()) % TAU };
                Arc::make_mut(&mut self.scenery).prop_edits.place(placed)?;
                Some(one_prop(place))
            }
            (_, area) => area.map(|area| self.change_area(edit, &area)).transpose()?,
        };
        self.ground.log.push(edit, change);
        Ok(())
    }

    fn change_area(&mut self, edit: &Edit, area: &Zone) -> Result<Change, Error> {
        self.check_on_ground(&area.reaching(edit.blend()))?;
        let mut reach = self.ground.sculpt(edit, area)?;
        let [low, high] = self.ground.heights();
        check_range(
            "the greatest height or depth that the edits allow",
            high.max(-low).max(0.0),
            0.0..=MAX_HEIGHT.into(),
        )?;

        let clears = edit.clear_props || matches!(edit.action, Action::Clear(_));
        let verge = clears.then_some(reach.min(VERGE));
        if clears || edit.material.is_some() {
            let scenery = Arc::make_mut(&mut self.scenery);
            reach = reach.max(scenery.paint.coat(area, edit.material, verge));
            verge.inspect(|&verge| scenery.prop_edits.clear(&area.reaching(verge)));
        }
        Ok(Change { zone: area.reaching(reach), is_one_prop: false })
    }

    fn check_on_ground(&self, zone: &Zone) -> Result<(), Error> {
        let grid = self.ground.grid();
        if zone.may_meet([grid.min, grid.max]) {
            return Ok(());
        }
        let allowed = format!("on the ground, from {:?} to {:?}", grid.min.to_array(), grid.max.to_array());
        Err(Error::out_of_range("the edit's place", zone.centre.to_array(), allowed))
    }

    fn place_of(&self, id: PropId) -> Option<DVec2> {
        match id.0 {
            Origin::Scattered(rule, square) => self.scenery.candidate_of(rule.into(), square).map(|(place, _)| place),
            Origin::Placed(bits) => Some(bits.map(f64::from_bits).into()),
        }
    }
}
