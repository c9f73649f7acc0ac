"""Finding the evidence for one chapter of the outline."""

from tieout.roles.sql_agent.research.loop import research

__all__ = ["research"]
