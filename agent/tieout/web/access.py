"""Who may use the web app: this machine alone, or whoever has the access token."""

import hmac
import ipaddress
import re
from urllib.parse import urlsplit, urlunsplit

from flask import Blueprint, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from tieout.web.site import site

access = Blueprint("access", __name__)

_COOKIE = "tieout"
_REVIEWER = "tieout_reviewer"
_YEAR = 365 * 24 * 3600
_OUR_PAGE = re.compile(r"/(?![/\\])[^\s\\]*")
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@access.before_app_request
def admit() -> ResponseReturnValue | None:
    token = site().token
    # A page elsewhere can point its own name at 127.0.0.1. It cannot also have the cookie, which is bound to ours.
    if not token and not (is_loopback(_host_name()) and is_loopback(request.remote_addr or "")):
        abort(403, "This server answers only at localhost. To reach it by another name, start it with a token.")
    if request.method not in ("GET", "HEAD") and not _from_our_page():
        abort(403, "That request came from another site, and was refused.")
    if not token or request.endpoint in ("static", "access.sign_in") or _signed_in(token):
        return None
    if request.accept_mimetypes.best == "application/json":
        return jsonify(error="Your sign-in has expired."), 401
    # A form cannot be sent again, so the way back is to the page that it was on.
    asked = urlsplit(request.url if request.method == "GET" else request.referrer or "/")
    expired = _COOKIE in request.cookies or request.method == "POST"
    back = urlunsplit(("", "", asked.path, asked.query, ""))
    return render_template("sign_in.html", wrong=False, expired=expired, next=back), 401


@access.post("/sign-in")
def sign_in() -> ResponseReturnValue:
    token, back = site().token, request.form.get("next", "")
    if token and not _same(request.form.get("token", ""), token):
        return render_template("sign_in.html", wrong=True, expired=False, next=back), 401
    response = redirect(back if _OUR_PAGE.fullmatch(back) else url_for("runs.home"), 303)
    if token:
        secure = request.headers.get("Origin", "").startswith("https:")
        response.set_cookie(_COOKIE, _pass_for(token), httponly=True, samesite="Lax", secure=secure)
    return response


@access.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    response = redirect(url_for("runs.home"), 303)
    for name in (_COOKIE, _REVIEWER):
        response.delete_cookie(name)
    return response


@access.app_context_processor
def for_pages() -> dict[str, bool]:
    token = site().token
    return {"signed_in": bool(token and _signed_in(token))}


def reviewer() -> str:
    """The name that this person gave, in this form or an earlier one. It is not checked."""
    return request.form.get("reviewer", request.cookies.get(_REVIEWER, "")).strip()


@access.after_app_request
def protect(response: Response) -> Response:
    if response.status_code < 400 and request.form.get("reviewer"):
        response.set_cookie(_REVIEWER, reviewer(), max_age=_YEAR, httponly=True, samesite="Lax")
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "private, no-cache")
    return response


def _host_name() -> str:
    host = request.headers.get("Host", "")
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _from_our_page() -> bool:
    """A browser always says where a form came from. A request that says nothing is no browser's."""
    if request.headers.get("Sec-Fetch-Site", "same-origin") not in ("same-origin", "none"):
        return False
    sender = request.headers.get("Origin", request.headers.get("Referer"))
    if sender is None:
        return True
    return sender.partition("://")[2].partition("/")[0].lower() == request.headers.get("Host", "").lower() != ""


def _signed_in(token: str) -> bool:
    bearer = request.headers.get("Authorization", "")
    return _same(request.cookies.get(_COOKIE, ""), _pass_for(token)) or _same(bearer, f"Bearer {token}")


def _pass_for(token: str) -> str:
    """Derived from the token, so that it outlives a restart and ends when the token is changed."""
    return hmac.new(token.encode("utf-8"), b"tieout web", "sha256").hexdigest()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode("utf-8", "replace"), expected.encode("utf-8"))
