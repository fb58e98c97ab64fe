"""The one simulator, and where play can go."""
