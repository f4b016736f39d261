"""What all track formats share: checks, basins, statuses, and counting each storm once."""
