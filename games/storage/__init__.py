"""The flat arrays behind every game, their labels, and the checks on what users pass in."""
