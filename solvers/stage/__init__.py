"""Matrix games: arrays in, certified strategies out."""
