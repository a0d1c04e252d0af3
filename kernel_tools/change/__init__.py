"""Where a measure changed between two periods. It finds places, and never causes."""
