"""Sources that have an address: streams, snapshots and files on a server."""
