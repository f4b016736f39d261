"""Storm-centred factors from gridded analyses."""
