"""Each ego timestep, with the agents around it."""
