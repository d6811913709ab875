"""Ground for thousands of robots at once, on a Warp device: a window of exact heights that follows each."""

from everground.warp._ground import Ground, height_at, ray_distance
from everground.warp._windows import Windows

__all__ = ["Ground", "Windows", "height_at", "ray_distance"]
