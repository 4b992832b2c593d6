"""What a detector returns: the map, its peaks, its regions and its confidence."""
