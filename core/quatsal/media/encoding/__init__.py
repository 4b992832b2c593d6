"""What a recording is made of: its format, its pictures and its sound."""
