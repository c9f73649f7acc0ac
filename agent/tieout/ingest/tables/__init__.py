"""CSV, Excel and JSON tables, with a row for each report, finding or recommendation."""
