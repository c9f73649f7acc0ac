"""Reading a corpus: connections, catalog, SQL guard and search index."""
