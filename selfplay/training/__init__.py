"""Self-play, targets, the run folder and the learning curve."""
