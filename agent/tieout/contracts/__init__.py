"""Models of every file that roles exchange. Imports nothing else of ours."""
