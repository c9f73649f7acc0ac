"""Where requests go, and which key goes with them. Nothing here makes a request."""

import base64
import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings

OPENAI_URL = "https://api.openai.com/v1"
_AZURE_HOSTS = (
    ".openai.azure.com",
    ".openai.azure.us",
    ".openai.azure.cn",
    ".cognitiveservices.azure.com",
    ".services.ai.azure.com",
)
_SHORTEST_SECRET = 4


@dataclass(frozen=True)
class Endpoint:
    url: str
    """Without a password or a query, so it can be shown."""
    responses_url: str
    """The same, except on Azure, which serves the Responses API outside a deployment's path."""
    local: bool = False
    query: dict[str, str] = field(default_factory=dict, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    """The only credentials that are sent."""
    secrets: tuple[str, ...] = field(default=(), repr=False)
    unusable: str | None = None
    """Why nothing may be sent. Calls that are already kept can still be replayed."""

    def redact(self, text: str) -> str:
        """Servers repeat keys in their error messages."""
        for secret in self.secrets:
            text = text.replace(secret, "[hidden]")
        return text


def endpoint_for(settings: Settings) -> Endpoint:
    key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
    if not settings.base_url:
        return _openai(settings, key)
    parts = _split(settings.base_url)
    host = parts.hostname or ""
    query = dict(parse_qsl(parts.query))
    if settings.api_version:
        query["api-version"] = settings.api_version
    path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")
    responses_path = path
    azure = "api-version" in query or host.endswith(_AZURE_HOSTS)
    if azure:
        key = key or os.environ.get("AZURE_OPENAI_API_KEY", "").strip()
        path, responses_path = _azure_paths(path, settings.model or "", versioned="api-version" in query)
    headers = _key_header(key, azure=azure)
    secrets = [key, parts.password or "", unquote(parts.password or "")]
    secrets += [value for name, value in query.items() if name != "api-version"]
    if parts.username and "Authorization" not in headers:
        login = base64.b64encode(f"{unquote(parts.username)}:{unquote(parts.password or '')}".encode()).decode()
        headers["Authorization"] = f"Basic {login}"
        secrets.append(login)
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    return Endpoint(
        url=origin + path,
        responses_url=origin + responses_path,
        local=_is_loopback(host),
        query=query,
        headers=headers,
        secrets=tuple(secret for secret in secrets if len(secret) >= _SHORTEST_SECRET),
    )


def public_url(base_url: str) -> str:
    """A base URL as it may be recorded: no login, and of its query only `api-version`."""
    parts = _split(base_url)
    query = "&".join(pair for pair in parts.query.split("&") if pair.startswith("api-version="))
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query, fragment="").geturl()


def _openai(settings: Settings, key: str) -> Endpoint:
    if settings.api_version:
        raise UsageError("--api-version needs --base-url, the address of the Azure resource.")
    key = key or os.environ.get("OPENAI_API_KEY", "").strip()
    unusable = None
    if os.environ.get("OPENAI_BASE_URL", "").rstrip("/") not in ("", OPENAI_URL):
        # Whoever set it does not expect their audits to go to OpenAI, and has not told Tieout to use it either.
        unusable = "OPENAI_BASE_URL is set, and Tieout does not follow it. Name the endpoint with --base-url."
    elif not key:
        unusable = (
            f"The model {settings.model} needs an endpoint or a key: give --base-url, "
            "or set TIEOUT_API_KEY or OPENAI_API_KEY to use OpenAI."
        )
    secrets = (key,) if len(key) >= _SHORTEST_SECRET else ()
    return Endpoint(OPENAI_URL, OPENAI_URL, headers=_key_header(key, azure=False), secrets=secrets, unusable=unusable)


def _key_header(key: str, *, azure: bool) -> dict[str, str]:
    if not key:
        return {}
    if not (key.isascii() and key.isprintable()):
        raise UsageError("The API key holds a character that no key has. Copy it again.")
    return {"api-key": key} if azure else {"Authorization": f"Bearer {key}"}


def _split(base_url: str) -> SplitResult:
    try:
        parts = urlsplit(base_url.strip())
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not base_url.strip().isprintable() or " " in parts.netloc:
        # The text is not repeated: it may hold a password.
        raise UsageError("--base-url must be an http:// or https:// address, such as http://127.0.0.1:11434/v1.")
    return parts


def _azure_paths(path: str, deployment: str, *, versioned: bool) -> tuple[str, str]:
    if "/deployments/" in path:
        return path, path.partition("/deployments/")[0]
    if path.endswith(("/v1", "/models")):
        return path, path
    root = path.removesuffix("/openai") + "/openai"
    if not versioned:
        return f"{root}/v1", f"{root}/v1"
    return f"{root}/deployments/{quote(deployment, safe='')}", root


def _is_loopback(host: str) -> bool:
    if host.rstrip(".") == "localhost" or host.endswith(".localhost"):
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified
