"""A plane's texture on a field that moves. The texture moves too, so the field must go by whole repeats of it."""

import mujoco
import numpy as np

from everground._arrays import Floats

_LONGEST = 2.0
"""Metres. The field grows by half a repeat, so longer ones are shrunk."""


def fit_texture(spec: mujoco.MjSpec, floor: mujoco.MjsGeom, cell_size: Floats) -> Floats:
    """Makes the floor's texture repeat in step with the cells, at about its own scale.

    Returns the metres along X and Y by which the field can then move unseen.
    """
    material = spec.material(floor.material) if floor.material else None
    if material is None or not any(material.textures):
        return cell_size
    # A repeat spans two units, or else the whole of a plane that has a size.
    half = np.where(material.texuniform | (floor.size[:2] <= 0), 1, floor.size[:2])
    repeat = np.minimum(2 * half / np.maximum(material.texrepeat, 1e-6), _LONGEST)
    stride: Floats = np.maximum(np.rint(repeat / cell_size), 1) * cell_size
    material.texuniform, material.texrepeat = True, 2 * np.maximum(np.rint(stride / repeat), 1) / stride
    return stride
