"""Garbage collection in a process that is Tieout's own. The library leaves its host's as it is."""

import atexit
import gc


def collect_seldom() -> None:
    """Most of what a command makes lasts until it ends, so searching it for cycles, then or on the way, is waste."""
    gc.set_threshold(300_000, 2, 2)
    atexit.register(gc.freeze)
