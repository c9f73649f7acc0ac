"""What Tieout knows about a field of work, loaded from a folder of data."""
