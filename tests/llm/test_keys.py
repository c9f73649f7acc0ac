import base64

import pytest

from tests.llm.asking import GOOD, ask
from tests.scripted import Http, Scripted, error
from tieout.contracts.errors import Stopped, UsageError
from tieout.contracts.settings import Settings
from tieout.llm.client import connect
from tieout.llm.endpoint import endpoint_for, public_url


def test_a_named_endpoint_gets_every_request_and_nothing_from_the_environment(monkeypatch):
    with Scripted(GOOD) as named, Scripted(GOOD) as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("AZURE_OPENAI_API_KEY", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: ambient\nAuthorization: Bearer ambient")
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, other.origin)
        assert ask(named.connect()) == 3
    assert not other.requests
    assert "ambient" not in str(named.requests[0])
    assert "authorization" not in named.requests[0].headers


def test_a_redirect_is_not_followed():
    with Scripted(GOOD) as other, Scripted(Http(307, headers={"Location": f"{other.url}/chat/completions"})) as named:
        model = named.connect(api_key="own-key")
        with pytest.raises(Stopped, match="redirect"):
            ask(model)
    assert not other.requests


def test_the_key_goes_to_the_endpoint_and_into_no_file_or_message(tmp_path):
    notes = []
    with Scripted([error(500, "own-key broke it"), error(401, "Bad key: own-key")]) as server:
        model = server.connect(tmp_path / "calls", api_key="own-key", note=notes.append)
        with pytest.raises(Stopped) as stopped:
            ask(model)
    assert server.requests[0].headers["authorization"] == "Bearer own-key"
    written = [path.read_text(encoding="utf-8") for path in (tmp_path / "calls").iterdir()]
    assert len(written) == 2
    assert "own-key" not in "".join([*written, *notes, str(stopped.value)])


def test_a_password_in_the_url_is_sent_and_never_shown(tmp_path):
    with Scripted(error(401, "p@ssword and querykey are wrong")) as server:
        url = server.url.replace("//", "//me:p%40ssword@") + "?code=querykey"
        with pytest.raises(Stopped) as stopped:
            ask(server.connect(tmp_path / "calls", base_url=url))
    request = server.requests[0]
    assert request.headers["authorization"] == f"Basic {base64.b64encode(b'me:p@ssword').decode()}"
    assert request.path == "/v1/chat/completions?code=querykey"
    shown = str(stopped.value) + next((tmp_path / "calls").iterdir()).read_text(encoding="utf-8")
    assert "ssword" not in shown
    assert "querykey" not in shown
    assert public_url(url) == server.url


@pytest.mark.parametrize(
    ("path", "version"),
    [
        ("", "2024-10-21"),
        ("/openai/", "2024-10-21"),
        ("/openai/deployments/scripted", "2024-10-21"),
        ("/openai/deployments/scripted/chat/completions?api-version=2024-10-21", None),
    ],
)
def test_azure_gets_its_deployment_path_version_and_key_header(monkeypatch, path, version):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    with Scripted(GOOD) as server:
        ask(server.connect(base_url=server.origin + path, api_version=version))
    request = server.requests[0]
    assert request.path == "/openai/deployments/scripted/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == "azure-key"
    assert "authorization" not in request.headers


def test_azure_serves_the_responses_api_outside_the_deployment():
    with Scripted([error(400, "The chatCompletion operation does not work with the specified model."), GOOD]) as server:
        ask(server.connect(base_url=server.origin, api_version="preview"))
    assert server.requests[1].path == "/openai/responses?api-version=preview"


# The tests below only work out where a request would go. None is made.


def test_openais_key_goes_only_to_openai_and_only_when_no_endpoint_is_named(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    default = endpoint_for(Settings(model="m"))
    assert (default.url, default.headers) == ("https://api.openai.com/v1", {"Authorization": "Bearer ambient"})
    assert "ambient" not in repr(default)
    assert endpoint_for(Settings(model="m", api_key="own-key")).headers == {"Authorization": "Bearer own-key"}
    assert endpoint_for(Settings(model="m", base_url="https://api.openai.com.example/v1")).headers == {}


def test_azures_key_goes_only_to_azure(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    azure = endpoint_for(Settings(model="m", base_url="https://office.openai.azure.com"))
    assert (azure.url, azure.headers) == ("https://office.openai.azure.com/openai/v1", {"api-key": "azure-key"})
    assert endpoint_for(Settings(model="m", base_url="https://office.openai.azure.com.example")).headers == {}
    assert endpoint_for(Settings(model="m")).headers == {}


def test_audits_meant_for_another_endpoint_do_not_go_to_openai(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    with pytest.raises(UsageError, match="--base-url"):
        connect(Settings(model="m"), None)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "needs an endpoint or a key"),
        ({"api_version": "1"}, "needs --base-url"),
        ({"base_url": "localhost:11434"}, "http://"),
        ({"base_url": "http://me:secret@host.example:port"}, "http://"),
        ({"base_url": "http://host.example", "api_key": "“secret”"}, "API key"),
        ({"base_url": "http://host.example", "max_cost": 1, "input_price": 1}, "--output-price"),
    ],
)
def test_wrong_settings_are_named_before_any_call(settings, words):
    with pytest.raises(UsageError, match=words) as wrong:
        connect(Settings(model="m", **settings), None)
    assert "secret" not in str(wrong.value)
