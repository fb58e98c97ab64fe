"""The compiled solvers of one matrix game."""
