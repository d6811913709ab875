"""Gymnasium's MuJoCo robots on endless terrain."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import gymnasium
from numpy.typing import ArrayLike

from everground import Terrain
from everground._terrain_env import TerrainEnv

__all__ = ["TerrainEnv", "make"]


def make(
    id: str,
    terrain: Terrain,
    *,
    scan: ArrayLike | bool = True,
    start: ArrayLike | None = None,
    level: int | None = None,
    obstacle: str | Sequence[str] | None = None,
    reach: float = 4.0,
    solids: int | bool = True,
    floor: dict[str, Any] | None = None,
    **keywords: Any,
) -> gymnasium.Env[Any, Any]:
    """`gymnasium.make(id, **keywords)`, with a terrain for its floor. For many at once, give its `spec` to `make_vec`.

    `scan` is (M, 2) metres ahead of the robot and to its left, whose heights less the robot's end the observation.
    `start` is an (X, Y), or an (X, Y, Z) above a deck. Without one, each episode has a fresh place: on a course, a tile
    of `obstacle` at the curriculum's level, which begins at `level`; and elsewhere, dry and gentle ground.
    `reach` and `solids` are `FollowingField`'s. `floor` changes what it takes from the stock floor, such as `friction`.
    """
    stock = gymnasium.spec(id)
    keywords.update(scan=scan, start=start, level=level, obstacle=obstacle, reach=reach, solids=solids, floor=floor)
    spec = dataclasses.replace(
        stock,
        id=f"everground/{id.rpartition('/')[2]}",
        entry_point=f"{__name__}:TerrainEnv",
        reward_threshold=None,
        vector_entry_point=None,
        kwargs=stock.kwargs | {"stock": stock.entry_point},
    )
    return gymnasium.make(spec, terrain=terrain, **keywords)
