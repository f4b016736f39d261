"""Factor selection."""
