"""The name that a reviewer gives. The browser remembers it; nothing proves it."""

from urllib.parse import quote, unquote

from flask import request
from werkzeug import Response

from tieout.render.text import one_line

_COOKIE = "tieout-reviewer"
_LONGEST = 100
_YEAR = 365 * 24 * 3600


def reviewer() -> str:
    """From the form's field `reviewer`, or else from the last form that had one."""
    return one_line(request.form.get("reviewer", unquote(request.cookies.get(_COOKIE, ""))))[:_LONGEST]


def remember_reviewer(response: Response) -> Response:
    response.set_cookie(_COOKIE, quote(reviewer()), max_age=_YEAR, httponly=True, samesite="Lax")
    return response
