"""Tables, files, masking, point-in-time reads and snapshots. The only package with SQL."""
