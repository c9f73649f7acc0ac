"""Opening a database, ours or a user's, for reading."""
