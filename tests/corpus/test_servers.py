"""The URLs that hosted services hand out, against PostgreSQL with and without TLS, and a stand-in for Trino."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import quote, unquote

import pytest

from tests import postgres
from tests.postgres import postgres_url  # noqa: F401
from tests.support import write_jsonl
from tieout.contracts.errors import TieoutError, UsageError
from tieout.contracts.settings import Settings
from tieout.corpus.connect.opening import open_database
from tieout.corpus.reader import open_corpus
from tieout.ingest.load import ingest
from tieout.ingest.store import connect

HOSTS = """
hostssl all ann 127.0.0.1/32 cert
host template1 all 127.0.0.1/32 password
host all all 127.0.0.1/32 scram-sha-256
"""
IS_ENCRYPTED = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"


@pytest.fixture(autouse=True)
def _no_own_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """Certificates that sign themselves: the server's, a client's and a stranger's."""
    folder = tmp_path_factory.mktemp("keys")
    for name in ("server", "ann", "stranger"):
        command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN={name} "
        command += f"-addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.crt"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def secure(keys):
    def prepare(data):
        for name in ("server.crt", "server.key", "ann.crt"):
            shutil.chown(shutil.copy(keys / name, data), data.owner())
        (data / "pg_hba.conf").write_text(HOSTS, encoding="utf-8")
        (data / "postgresql.auto.conf").write_text("ssl = on\nssl_ca_file = 'ann.crt'\n", encoding="utf-8")

    server = postgres.Server(postgres.binaries(), prepare)
    postgres.execute(server.url("postgres"), "CREATE ROLE ann LOGIN")
    yield server
    server.stop()


@pytest.fixture(params=["reading", "ingesting"])
def is_encrypted(request):
    def ask(url):
        if request.param == "reading":
            with closing(open_database(url, 30)) as database:
                return database.rows(IS_ENCRYPTED, 30)[0][0]
        with closing(connect(url)) as store:
            return store.rows(IS_ENCRYPTED)[0][0]

    return ask


@pytest.mark.parametrize(
    "options",
    [
        "",
        "sslmode=require&channel_binding=require",
        "sslmode=require&sslrootcert={keys}/server.crt",
        "sslmode=verify-full&sslrootcert={keys}/server.crt&connect_timeout=10&pgbouncer=true",
    ],
)
def test_a_hosted_services_url_connects_over_tls(secure, keys, is_encrypted, options):
    assert is_encrypted(f"{secure.url('postgres')}?{options.format(keys=keys)}".rstrip("?"))


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ("postgres?sslmode=require&sslrootcert={keys}/stranger.crt", "certificate verify failed"),
        ("postgres?sslmode=require&sslrootcert={keys}/none.crt", "sslrootcert .*none.crt cannot be used"),
        ("postgres?sslrootcert=system", "certificate verify failed"),
        ("postgres?sslrootcert=system&sslmode=require", "needs sslmode=verify-full"),
        ("template1?channel_binding=require", "channel_binding is require"),
        ("postgres?channel_binding=require&sslmode=disable", "channel_binding is require"),
        ("postgres?sslmod=require", "unknown option sslmod"),
    ],
)
def test_a_server_that_is_not_what_the_url_demands_is_refused(secure, keys, is_encrypted, place, words):
    with pytest.raises(TieoutError, match=words):
        is_encrypted(secure.url(place.format(keys=keys)))


def test_the_systems_certificates_and_a_clients_own_are_used(secure, keys, is_encrypted, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(keys / "server.crt"))
    url = f"postgresql://ann@127.0.0.1:{secure.port}/postgres?sslrootcert=system"
    assert is_encrypted(f"{url}&sslcert={keys}/ann.crt&sslkey={keys}/ann.key")
    with pytest.raises(TieoutError, match="client certificate"):
        is_encrypted(url)


def test_the_variables_hold_unless_the_url_says_otherwise(postgres_url, secure, keys, is_encrypted, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PGSSLMODE", "require")
    with pytest.raises(TieoutError, match="refuses SSL"):
        is_encrypted(postgres_url)
    assert not is_encrypted(f"{postgres_url}?sslmode=prefer")
    monkeypatch.setenv("PGSSLROOTCERT", str(keys / "stranger.crt"))
    with pytest.raises(TieoutError, match="certificate verify failed"):
        is_encrypted(secure.url("postgres"))


def test_each_schema_can_hold_a_corpus_whatever_is_in_the_others(postgres_url, tmp_path):  # noqa: F811
    postgres.execute(postgres_url, "CREATE SCHEMA a", "CREATE SCHEMA hr", "CREATE TABLE hr.reports (id INT)")
    postgres.execute(postgres_url, "CREATE EXTENSION pg_buffercache")  # Which puts a view in the schema public.
    urls = {"public": postgres_url, "a": f"{postgres_url}?options=-csearch_path%3Da"}
    for name, url in urls.items():
        ingest([write_jsonl(tmp_path / f"{name}.jsonl", [{"external_id": name, "title": "Audit"}])], Settings(db=url))
    for name, url in urls.items():
        with open_corpus(Settings(db=url)) as corpus:
            assert corpus.query("SELECT external_id FROM reports").rows == [[name]]
            assert corpus.index_folder.is_dir()


def test_materialized_views_are_listed(postgres_url):  # noqa: F811
    postgres.execute(postgres_url, "CREATE MATERIALIZED VIEW reports AS SELECT 1 AS id, 'Audit'::text AS title")
    with closing(open_database(postgres_url, 30)) as database:
        assert database.tables() == {"reports": {"id": "integer", "title": "text"}}


def test_trino_gets_the_urls_session_properties_beside_the_time_limit():
    sessions = []

    class Coordinator(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            sessions.append(set(unquote(self.headers["X-Trino-Session"]).split(",")))
            column = {"name": "n", "type": "integer", "typeSignature": {"rawType": "integer", "arguments": []}}
            body = json.dumps({"id": "q", "infoUri": "", "stats": {}, "columns": [column], "data": [[1]]})
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Coordinator) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"trino://ann@127.0.0.1:{server.server_port}/hive/audits?session_properties="
        with closing(open_database(url + quote('{"query_max_memory": "1GB"}'), 30)) as database:
            assert database.rows("SELECT 1", 2) == [(1,)]
        with pytest.raises(UsageError, match="JSON object"):
            open_database(url + "fast", 30)
        server.shutdown()
    assert sessions[-1] == {"query_max_memory=1GB", "query_max_run_time=2000ms"}
