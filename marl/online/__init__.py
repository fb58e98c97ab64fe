"""One agent outside the loop, driven by a live system or by a log."""
