"""A route between two latitudes and longitudes on a real map: survey.py MAP LAT,LON LAT,LON [PICTURE]."""

import sys

import matplotlib.pyplot as plt
import numpy as np
from pyproj import Transformer

from everground import Edit, Terrain

path, *ends = sys.argv[1:4]
terrain = Terrain.from_file(path, up="z")
to_map = Transformer.from_crs("EPSG:4326", terrain.crs, always_xy=True)
latitudes, longitudes = np.array([end.split(",") for end in ends], float).T
start, goal = terrain.from_map(np.column_stack(to_map.transform(longitudes, latitudes)))

road = terrain.plan_road(start, goal, max_grade=0.12, spacing=30)
metres = np.linalg.norm(np.diff(road, axis=0), axis=1).sum()
eastings, northings = terrain.to_map(road[:, :2]).T
longitude, latitude = to_map.transform(eastings, northings, direction="INVERSE")
top = np.argmax(road[:, 2])
print(f"{metres / 1e3:.1f} km of road, highest at {latitude[top]:.4f}, {longitude[top]:.4f}")

# A GIS puts this file on top of the map.
low, high = np.clip([road[:, :2].min(axis=0) - 200, road[:, :2].max(axis=0) + 200], *terrain.extent)
terrain.edited(Edit("road", points=road, width=60)).export("road.tif", low, high)

if sys.argv[4:]:
    relief = terrain.relief_map((low + high) / 2, 1.6 * max(high - low), size=(900, 560))
    (west, south), (east, north) = terrain.to_map(np.reshape(relief.extent, (2, 2)).T)
    _, axes = plt.subplots(figsize=(9, 5.6), layout="constrained")
    axes.imshow(relief.pixels, extent=(west, east, south, north), aspect="auto")
    axes.plot(eastings, northings, color="tab:red", marker="o", markevery=[0, -1])
    axes.set(title=f"{metres / 1e3:.1f} km at a grade of up to 12 %, in {terrain.crs}")
    plt.savefig(sys.argv[4])
