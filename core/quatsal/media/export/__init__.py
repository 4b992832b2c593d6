"""Maps and tables for many inputs at once."""
