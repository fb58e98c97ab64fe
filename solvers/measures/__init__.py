"""Exact measures of given policies."""
