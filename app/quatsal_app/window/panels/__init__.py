"""The bars, menus and side panels around the picture."""
