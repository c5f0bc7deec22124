"""Car-following events, driving styles, driver models and the Pareto surface, from raw trajectories."""
