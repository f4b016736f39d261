"""What is known about a storm when a forecast is issued."""
