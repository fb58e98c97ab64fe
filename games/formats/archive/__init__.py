"""The package's own files, which keep all of a game, a policy or a match."""
