"""Mean returns under random actions, on Gymnasium's own floor and on level terrain. It takes about ten minutes."""

from typing import Any

import gymnasium
import numpy as np

from everground import Terrain
from everground.gymnasium import make

EPISODES = {"Ant-v5": 1000, "Humanoid-v5": 1000, "HalfCheetah-v5": 100, "Hopper-v5": 500, "Walker2d-v5": 500}


def mean_return(env: gymnasium.Env[Any, Any], episodes: int) -> str:
    """With its standard error."""
    totals = np.zeros(episodes)
    for seed in range(episodes):
        env.reset(seed=seed)
        env.action_space.seed(seed)
        terminated = truncated = False
        while not (terminated or truncated):
            _, reward, terminated, truncated, _ = env.step(env.action_space.sample())
            totals[seed] += float(reward)
    return f"{totals.mean():.2f} ± {totals.std(ddof=1) / np.sqrt(episodes):.2f}"


plateaus = [Terrain.from_array(np.full((int(80 / cell),) * 2, 300), cell, (100, 100), up="z") for cell in (1, 0.05)]
for robot, episodes in EPISODES.items():
    envs = [gymnasium.make(robot), *(make(robot, plateau, scan=False) for plateau in plateaus)]
    print(robot, episodes, *(mean_return(env, episodes) for env in envs), sep=" | ", flush=True)
