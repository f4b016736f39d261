"""Cases, errors and scores."""
