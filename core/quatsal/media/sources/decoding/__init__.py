"""From a container's packets to timed pictures, through FFmpeg."""
