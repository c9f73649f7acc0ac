"""The run folder, the task scheduler, and what is done with finished runs."""
