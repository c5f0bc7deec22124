"""The kinematic step, batched rollouts and platoons."""
