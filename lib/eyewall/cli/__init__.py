"""Options and terminal output; no logic."""
