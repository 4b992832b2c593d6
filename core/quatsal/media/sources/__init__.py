"""Where frames come from. Each kind of source is one entry of the table in `kinds`."""
