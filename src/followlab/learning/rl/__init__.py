"""What the reinforcement and imitation learners share."""
