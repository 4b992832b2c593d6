"""How to tell a folder's videos from its other files."""

_VIDEOS = ".3gp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .webm .wmv .y4m"
VIDEO_SUFFIXES = frozenset(_VIDEOS.split())
"""In lower case, with the dot. A video that is named by itself may have any suffix."""
