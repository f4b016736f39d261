"""What users may set, one file per command or method. Imports no numerical library."""
