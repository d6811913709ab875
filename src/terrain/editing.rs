//! A terrain with one more edit.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec2;

use super::Terrain;
use super::building::structure_of;
use crate::error::{Error, Place, check_range};
use crate::field::MAX_HEIGHT;
use crate::random::Random;
use crate::recipe::edit::{Action, own_material, own_prop};
use crate::recipe::{Builder, Edit, Named, PropKind, StructureId, Surface};
use crate::scenery::{Coating, LaidRoad, Placed, Removed, Scenery};
use crate::source::Source;
use crate::source::edited::{Change, Edited, Log, Rectangle, Role, Zone, next_serial};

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
        self.with_edits(std::slice::from_ref(edit))
    }

    /// [`edited`](Self::edited) for each in turn, but quicker. An error says which of several edits it is about.
    pub fn with_edits(&self, edits: &[Edit]) -> Result<Terrain, Error> {
        if edits.is_empty() {
            return Ok(self.clone());
        }
        let mut draft = self.draft(edits)?;
        for (number, edit) in (1..).zip(edits) {
            let (edit, change) = draft.carry_out(edit).map_err(|error| match error {
                Error::OutOfRange { name, value, allowed, parts } if edits.len() > 1 => {
                    Error::OutOfRange { name: format!("edit {number}: {name}"), value, allowed, parts }
                }
                other => other,
            })?;
            draft.log(edit, change);
        }
        Ok(self.with_source(draft.ground, draft.scenery))
    }

    /// A copy of its edits, the oldest first.
    pub fn edits(&self) -> Vec<Edit> {
        self.edited
            .as_ref()
            .map_or_else(Vec::new, |edited| edited.log.entries().iter().map(|entry| entry.edit.clone()).collect())
    }

    /// How many of its edits remove a prop, or one of the recipe's structures, from where its rules no longer put one. Those do nothing.
    pub fn unmatched_edits(&self) -> usize {
        self.scenery.prop_edits.unmatched
    }

    /// What to tell the user about [`unmatched_edits`](Self::unmatched_edits), if there are any.
    pub fn note_on_edits(&self) -> Option<String> {
        let first = self.scenery.prop_edits.first_unmatched?;
        let count = self.unmatched_edits();
        Some(format!(
            "edits that no longer match a prop, as after a change of the rules or the seed: {count}, from edit {first} on"
        ))
    }

    /// The least and the greatest (x, z) of the newest edit, and of the run of edits before it that lie within `reach` metres.
    #[cfg(feature = "viewer")]
    pub(crate) fn newest_edits_extent(&self, reach: f64) -> Option<[DVec2; 2]> {
        let mut bounds = self.edited.as_ref()?.log.changes().map(|change| change.zone.bounds).peekable();
        let [min, max] = *bounds.peek()?;
        let is_near = |[own_min, own_max]: &[DVec2; 2]| (own_min.cmpge(min - reach) & own_max.cmple(max + reach)).all();
        let around = bounds.take_while(is_near).reduce(crate::source::edited::rectangle_around)?;
        Some(around.map(|corner| corner.clamp(self.grid.min, self.grid.max)))
    }

    pub(crate) fn unedited_source(&self) -> &Arc<dyn Source> {
        self.edited.as_ref().map_or(&self.source, |edited| &edited.inner)
    }

    /// It has the same scenery, and no edits.
    pub(super) fn unedited_ground(&self) -> Self {
        Self { source: self.unedited_source().clone(), edited: None, ..self.clone() }
    }

    fn draft(&self, more: &[Edit]) -> Result<Draft, Error> {
        let ground = self.edited.as_deref().cloned().unwrap_or_else(|| Edited::new(self.source.clone(), self.budget));
        check_range("the number of edits", ground.log.len() + more.len(), 0..=Edit::MAX_COUNT)?;
        let paths = ground.log.path_length() + more.iter().map(Edit::limited_path_length).sum::<f64>();
        check_range("the length of all roads and paths together, in metres", paths, 0.0..=Edit::MAX_PATH_LENGTH)?;
        Ok(Draft { ground, scenery: self.scenery.clone() })
    }

    pub(super) fn with_source(&self, ground: Edited, scenery: Arc<Scenery>) -> Self {
        let heights = Some(ground.heights()).filter(|[low, high]| low <= high).unwrap_or_default();
        let ground = Arc::new(ground);
        Self { source: ground.clone(), edited: Some(ground), scenery, heights, ..self.clone() }
    }

    /// It changes with every edit, and costs next to nothing.
    #[inline]
    pub(crate) fn edits_hash(&self) -> u64 {
        self.edited.as_ref().map_or(0, |edited| edited.log.hash())
    }

    /// Whether it has only gained a few edits since it had this [hash](Self::edits_hash), none within a rectangle.
    pub(crate) fn is_unchanged_since(&self, hash: u64, rectangle: Rectangle) -> bool {
        self.edited.as_ref().is_some_and(|edited| edited.log.is_unchanged_since(hash, rectangle))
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
        let [own, others] = [self, other].map(|terrain| terrain.edited.as_ref().map(|edited| &edited.log));
        let is_related =
            Arc::ptr_eq(self.unedited_source(), other.unedited_source()) && self.scenery.has_same_rules(&other.scenery);
        is_related.then(|| Log::differences(own, others))
    }
}

/// A terrain that is being edited. What it alone owns is changed in place.
pub(super) struct Draft {
    pub ground: Edited,
    pub scenery: Arc<Scenery>,
}

impl Draft {
    /// Does all of an edit but [log](Self::log) it, and returns what to log.
    pub fn carry_out(&mut self, edit: &Edit) -> Result<(Edit, Option<Change>), Error> {
        edit.check()?;
        let change = match &edit.action {
            &Action::RemoveProp(id) => {
                let Removed { id, found, place } = self.scenery.prop_to_remove(id);
                match found {
                    Some(found) => Arc::make_mut(&mut self.scenery).prop_edits.remove(found),
                    None => self.note_unmatched(),
                }
                return Ok((Edit::remove_prop(id), found.and(place).map(one_prop)));
            }
            &Action::Demolish(id) => self.demolish(id),
            Action::PlaceProp { kind, centre, height } => Some(self.place_prop(kind, *centre, *height, edit.turn())?),
            _ => Zone::of(edit)?.map(|area| self.change_area(edit, &area)).transpose()?,
        };
        Ok((edit.clone(), change))
    }

    /// A prop's removal is hashed by the prop that it has found.
    pub fn log(&mut self, edit: Edit, change: Option<Change>) {
        let hash_into = |edit: &Edit, hash: Random| {
            let Action::RemoveProp(id) = edit.action else { return edit.hash_into(hash) };
            match self.scenery.prop_to_remove(id) {
                Removed { found: Some(found), .. } => Edit::remove_prop(found).hash_into(hash),
                Removed { place: Some(_), .. } => hash.branch_text("unmatched"),
                _ => edit.hash_into(hash),
            }
        };
        self.ground.log.push(edit, hash_into, change);
    }

    fn note_unmatched(&mut self) {
        let prop_edits = &mut Arc::make_mut(&mut self.scenery).prop_edits;
        prop_edits.unmatched += 1;
        prop_edits.first_unmatched.get_or_insert(self.ground.log.len() + 1);
    }

    fn demolish(&mut self, id: StructureId) -> Option<Change> {
        let found = self.scenery.structure(id);
        if found.is_none() && matches!(id.0, Builder::Site(..)) {
            self.note_unmatched();
        }
        let zone = Zone::rectangle(found?.rectangle());
        Arc::make_mut(&mut self.scenery).structure_edits.demolish(id);
        Some(Change::new(zone, true, Role::default(), next_serial()))
    }

    /// `turn` is in degrees.
    fn place_prop(&mut self, kind: &Named<PropKind>, place: DVec2, height: f64, turn: f64) -> Result<Change, Error> {
        self.check_on_ground(&Zone::point(place))?;
        let (kind, rule) = match kind {
            &Named::BuiltIn(kind) => (kind, None),
            Named::Own(name) => {
                let index = own_prop(name, self.scenery.scatter.iter().map(|scatter| scatter.rule.name.as_str()))?;
                (self.scenery.scatter[index].rule.kind, Some(index as u8))
            }
        };
        // A prop's own turn is anticlockwise.
        let placed = Placed { kind, rule, place, height, turn: (TAU - turn.to_radians()) % TAU };
        Arc::make_mut(&mut self.scenery).prop_edits.place(placed)?;
        Ok(one_prop(place))
    }

    fn change_area(&mut self, edit: &Edit, area: &Zone) -> Result<Change, Error> {
        self.check_on_ground(&area.reaching(edit.blend()))?;
        let first_serial = next_serial();
        let mut is_more_than_strokes = matches!(edit.action, Action::Road { .. } | Action::Stamp(_));
        let mut material = edit.material.as_ref().map(|material| self.coating(material)).transpose()?;
        let structure = structure_of(edit, material, &self.ground, &self.scenery)?;
        let is_built = structure.is_some();
        if let Some(structure) = structure {
            material = None;
            let scenery = Arc::make_mut(&mut self.scenery);
            if matches!(edit.action, Action::Bridge { .. }) && !scenery.structure_edits.has_ever_built(structure.id) {
                scenery.laid_roads.push_back_mut(LaidRoad { zone: area.clone(), bridge: Some(structure.id) });
            }
            scenery.structure_edits.build(structure)?;
        }
        // A pad is level for a cell's diagonal past its area.
        let digs = edit.may_dig().then(|| area.reaching(edit.blend() + self.ground.grid().cell_size.length()));
        let breach = digs.and_then(|zone| self.scenery.breach(&self.ground, zone));
        let mut reach = self.ground.sculpt(edit, area)?;
        if is_built {
            // A bend's mitre stands out past a bridge's path.
            reach = 2.0 + area.path().map_or(0.0, |(_, width)| width / 2.0);
        }
        let [low, high] = self.ground.heights();
        check_range(
            "the greatest height or depth that the edits allow",
            high.max(-low).max(0.0),
            0.0..=MAX_HEIGHT.into(),
        )?;

        let clears = edit.clears();
        let verge = clears.then_some(reach.min(VERGE));
        if clears || material.is_some() {
            let scenery = Arc::make_mut(&mut self.scenery);
            reach = reach.max(scenery.paint.coat(area, material, verge));
            is_more_than_strokes |= verge.is_some_and(|verge| scenery.prop_edits.clear(&area.reaching(verge)));
        }
        if matches!(edit.action, Action::Road { .. }) {
            Arc::make_mut(&mut self.scenery).laid_roads.push_back_mut(LaidRoad { zone: area.clone(), bridge: None });
        }
        let role =
            Role { is_only_strokes: !is_built && !is_more_than_strokes, reads_ground: is_built || breach.is_some() };
        let pool = breach.and_then(|breach| Arc::make_mut(&mut self.scenery).flood(&self.ground, breach));
        let zone = pool.map_or_else(|| area.reaching(reach), |pool| pool.reaching(pool.reach().max(reach)));
        Ok(Change::new(zone, is_built && !clears, role, first_serial))
    }

    fn coating(&self, material: &Named<Surface>) -> Result<Coating, Error> {
        let name = match material {
            &Named::BuiltIn(surface) => return Ok(Coating { surface, own: None }),
            Named::Own(name) => name,
        };
        let materials = &self.scenery.countries.materials;
        let index = own_material(name, materials.iter().map(|material| material.name.as_str()))?;
        match materials[index].replaces {
            Surface::Water => Err(Error::out_of_range("the edit's material", name, "dry, and this one replaces water")),
            surface => Ok(Coating { surface, own: Some(index as u8) }),
        }
    }

    fn check_on_ground(&self, zone: &Zone) -> Result<(), Error> {
        let grid = self.ground.grid();
        if zone.may_meet([grid.min, grid.max]) {
            return Ok(());
        }
        Err(Error::misplaced(
            "the edit's place",
            Place::OnMap(zone.centre),
            "on the ground",
            Some([grid.min, grid.max]),
        ))
    }
}

fn one_prop(place: DVec2) -> Change {
    Change::new(Zone::point(place), true, Role::default(), next_serial())
}
