"""Comparing learners over seeds."""
