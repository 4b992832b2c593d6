"""What the window shows and what the user has chosen. No Qt, and nothing heavy."""
