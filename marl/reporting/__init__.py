"""Curves, pictures of boards, and the HTML report."""
