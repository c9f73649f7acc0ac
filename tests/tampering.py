"""Editing a run as someone would who wants the edit to pass."""

from tieout.render.html import to_html
from tieout.render.markdown import to_markdown


def replace(folder, old, new, *names):
    """In the files named, or in all of them."""
    changed = [name for name in names or folder.files() if old in folder.text(name)]
    assert changed, f"{old!r} is not there to change"
    for name in changed:
        folder.write(name, folder.text(name).replace(old, new))


def cover_tracks(folder, *, pages=False):
    if pages:
        folder.write("report.md", to_markdown(folder.dossier()))
        folder.write("report.html", to_html(folder.dossier()))
    folder.update(hashes=folder.hashes())
