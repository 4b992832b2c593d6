"""Reading users' files, and writing files: whole or not at all, and never over an input."""
