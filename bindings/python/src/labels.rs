//! Which solids the rays of a batch have met.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use everground::{Impact, PropId, PropKind, StructureId, StructureKind, Surface, Terrain};
use numpy::PyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::Object;

/// The names of `KINDS`.
pub fn kinds() -> Vec<&'static str> {
    PropKind::ALL.iter().map(|kind| kind.name()).chain(StructureKind::ALL.iter().map(|kind| kind.name())).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Prop(PropId, PropKind),
    Structure(StructureId),
}

/// An owner, and the surface of its solid.
type Label = (Owner, Option<Surface>);

/// The number of each ray that has met a solid, with its label. Threads share it.
#[derive(Default)]
pub struct Labels(Mutex<Vec<(usize, Label)>>);

impl Labels {
    pub fn note(&self, terrain: &Terrain, ray: usize, impact: &Impact) {
        let owner = impact.prop.map(|prop| Owner::Prop(prop.id, prop.kind)).or(impact.structure.map(Owner::Structure));
        if let Some(label) = owner.map(|owner| (owner, terrain.surface_hit(impact))) {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push((ray, label));
        }
    }

    /// As `Solids` in `_hits.py`, or `None` if there are none.
    pub fn finish<'py>(self, py: Python<'py>, terrain: &Terrain) -> PyResult<Option<Object<'py>>> {
        let met = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        if met.is_empty() {
            return Ok(None);
        }
        let (mut surfaces, mut kinds, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        let mut rows = HashMap::new();
        let mut new_row = |(owner, surface): Label| {
            let (kind, id) = match owner {
                Owner::Prop(id, kind) => (kind as usize, id.to_string()),
                Owner::Structure(id) => {
                    let kind = terrain.structure(id).expect("a ray has met it").kind;
                    (PropKind::ALL.len() + kind as usize, id.to_string())
                }
            };
            surfaces.push(surface.map_or(-1, |surface| surface as i8));
            kinds.push(kind);
            ids.push(id);
            ids.len() - 1
        };
        let rays = PyArray1::from_iter(py, met.iter().map(|&(ray, _)| ray));
        let rows = met.iter().map(|&(_, label)| *rows.entry(label).or_insert_with(|| new_row(label)));
        (rays, PyArray1::from_iter(py, rows), surfaces, kinds, ids).into_bound_py_any(py).map(Some)
    }
}
