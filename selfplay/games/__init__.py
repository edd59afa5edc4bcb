"""The built-in games. Each package lists its own in `GAMES`: a name, and the module that has its `GAME`."""
