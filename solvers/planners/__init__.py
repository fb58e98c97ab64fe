"""A planner for each kind of game."""
