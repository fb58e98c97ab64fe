"""What all planners work with: rows, the values of chains, and sweeps."""
