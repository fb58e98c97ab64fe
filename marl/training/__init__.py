"""Matches: agents seated in a world, and the one loop that plays them."""
