"""The planning core: a problem is solved part by part, with a bound on the error in each state."""
