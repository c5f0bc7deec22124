"""Car-following events, driving styles, driver models and the Pareto surface, from raw trajectories."""

import gymnasium
import lazy_loader

# The names are listed in __init__.pyi, for type checkers too. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

gymnasium.register(
    "followlab/CarFollowing-v0",
    entry_point="followlab.simulation.environment:CarFollowingEnv",
    vector_entry_point="followlab.simulation.environment:CarFollowingVectorEnv",
)
