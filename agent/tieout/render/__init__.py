"""report.json to Markdown, HTML, Word and Excel."""
