import socket

import pytest

from tests.support import cli
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.web.server import listen


@pytest.fixture
def bare(tmp_path):
    return Settings(db=str(tmp_path / "none.duckdb"), runs=tmp_path / "runs")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8765", 200),
        ("127.0.0.1:8765", 200),
        ("[::1]:8765", 200),
        ("audits.example", 403),
        ("localhost.audits.example", 403),
        ("127.0.0.1.audits.example", 403),
    ],
)
def test_only_a_loopback_name_is_answered(visit, bare, host, status):
    assert visit(bare).get("/runs", headers={"Host": host}).status == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://audits.example"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Referer": "https://audits.example/localhost"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_form_from_another_site_starts_nothing(visit, bare, headers):
    assert visit(bare).post("/", {"question": "Why?"}, headers=headers).status == 403
    assert not bare.runs.exists()


def test_with_a_token_nothing_is_shown_until_it_is_given(visit, bare):
    visitor = visit(bare, "open sesame")
    assert [visitor.get(url).status for url in ("/", "/runs", "/corpus", "/runs/x/download/zip")] == [401] * 4
    assert "That is not the access token" in visitor.post("/sign-in", {"token": "sésame"}).text
    assert visitor.get("/runs", headers={"Authorization": "Bearer open sesame"}).status == 200
    assert visitor.post("/sign-in", {"token": "open sesame"}, headers={"Origin": "http://localhost"}).status == 200
    assert visitor.get("/runs").status == 200
    assert "sesame" not in visitor.client.get_cookie("tieout").value


def test_no_page_can_be_framed_or_load_from_elsewhere(visit, bare):
    policy = visit(bare).client.get("/runs").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy


def test_serve_refuses_an_open_address_without_a_token():
    done = cli("serve", "--host", "0.0.0.0", "--port", "0")
    assert (done.returncode, done.stdout) == (2, "")
    assert "TIEOUT_TOKEN" in done.stderr


def test_a_port_in_use_is_one_clear_error(bare):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(UsageError, match="Try another --port"),
        listen(bare, "127.0.0.1", taken.getsockname()[1]),
    ):
        pass


def test_no_address_leads_out_of_the_runs_folder(reader, finished_run):
    runs, name = reader.settings.runs, finished_run.name
    outside = reader.folder.path.rename(runs.parent / "outside")
    (runs / "linked").symlink_to(outside)
    for key in ("..", "..~outside", "..%2Foutside", "%2E%2E%5Coutside", "linked", str(outside).replace("/", "~"), name):
        assert reader.get(f"/runs/{key}/download/zip").status == 404
    assert reader.get("/static/..%2Fapp.py").status == 404
