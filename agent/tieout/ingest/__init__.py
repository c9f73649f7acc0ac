"""Files in, corpus rows out. The only code that writes to a corpus."""
