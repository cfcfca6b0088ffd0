"""The fetch is tried against a small conda channel on loopback."""

import asyncio
import hashlib
import io
import json
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from stylometry.errors import StylometryError
from stylometry.syntax.spacy import locate
from stylometry.syntax.spacy.locate import Package, fetch, find_parser, version_of
from stylometry.syntax.spacy.parser import Parser
from stylometry.text.tokenize import tokenize

META = json.dumps({"lang": "en", "name": "toy", "version": "1.0"})
ARCHIVE = "spacy-model-en_toy-1.0-0.tar.bz2"


def plant(folder):
    folder.mkdir(parents=True)
    (folder / "config.cfg").write_text("not a configuration")
    (folder / "meta.json").write_text(META)
    return folder


def archive(config):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as tar:
        for name, content in (("config.cfg", config), ("meta.json", META.encode())):
            member = tarfile.TarInfo(f"site-packages/en_toy/en_toy-1.0/{name}")
            member.size, member.mtime = len(content), 1_700_000_000
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


class Channel(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        body = self.answer()
        if self.path.endswith(ARCHIVE):
            self.server.downloads += 1
            body = body[: self.server.cut_at]
        self.wfile.write(body)

    def answer(self):
        body = self.server.files.get(self.path.rpartition("/")[2], b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def channel(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Channel)
    content = archive(b"whole")
    digest = hashlib.sha256(content).hexdigest()
    record = {"name": "spacy-model-en_toy", "version": "1.0", "build": "0", "build_number": 0, "sha256": digest}
    index = {"info": {"subdir": "noarch"}, "packages": {ARCHIVE: record | {"depends": [], "subdir": "noarch"}}}
    server.files = {"repodata.json": json.dumps(index).encode(), ARCHIVE: content}
    server.downloads, server.cut_at = 0, None
    server.package = Package("en_toy", "1.0", digest, f"http://127.0.0.1:{server.server_port}/toys")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(autouse=True)
def nothing_chosen(monkeypatch):
    monkeypatch.delenv("STYLOMETRY_PARSER", raising=False)


def folders(parent):
    return [path.name for path in parent.iterdir() if path.is_dir()]


def test_first_runs_that_start_together_fetch_once(channel, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        found = set(pool.map(lambda _: fetch(channel.package, tmp_path), range(3)))
    assert found == {tmp_path / "en_toy-1.0"}
    assert (tmp_path / "en_toy-1.0" / "config.cfg").read_text() == "whole"
    assert channel.downloads == 1


def test_a_fetch_works_in_a_notebook_and_clears_what_a_killed_one_left(channel, tmp_path):
    plant(tmp_path / ".en_toy-1.0-abc" / "package")

    async def cell():
        return fetch(channel.package, tmp_path)

    assert version_of(asyncio.run(cell())) == "en_toy-1.0"
    assert folders(tmp_path) == ["en_toy-1.0"]


@pytest.mark.parametrize("fault", ["cut off", "other content", "other listing", "no channel"])
def test_a_failed_fetch_leaves_nothing_and_names_the_remedy(channel, tmp_path, fault):
    package = channel.package
    if fault == "cut off":
        channel.cut_at = 100
    elif fault == "other content":
        channel.files[ARCHIVE] = archive(b"changed")
    elif fault == "other listing":
        package = replace(package, sha256="0" * 64)
    else:
        channel.files.clear()
    with pytest.raises(StylometryError, match="could not be fetched.*stylometry download") as raised:
        fetch(package, tmp_path)
    assert "\n" not in str(raised.value)
    assert folders(tmp_path) == []


def test_the_order_is_setting_package_cache_fetch(channel, tmp_path, monkeypatch):
    monkeypatch.setattr(locate, "PACKAGE", channel.package)
    monkeypatch.setenv("STYLOMETRY_CACHE", str(tmp_path / "cache"))
    cached = tmp_path / "cache" / "parsers" / "en_toy-1.0"
    assert find_parser("en_toy") == cached
    monkeypatch.setattr(locate, "cache_folder", lambda: tmp_path / "elsewhere")  # as when the cache is read-only
    assert find_parser("en_toy") == cached
    assert channel.downloads == 1
    installed = plant(tmp_path / "site" / "en_toy" / "en_toy-1.0")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert find_parser("en_toy") == installed
    monkeypatch.setenv("STYLOMETRY_PARSER", str(plant(tmp_path / "chosen")))
    assert find_parser("en_toy") == tmp_path / "chosen"


def test_a_missing_or_broken_pipeline_is_named(tmp_path, monkeypatch):
    with pytest.raises(StylometryError, match="'xx_absent' is not installed"):
        Parser("xx_absent").require()
    monkeypatch.setenv("STYLOMETRY_PARSER", str(tmp_path / "typo"))
    with pytest.raises(StylometryError, match="STYLOMETRY_PARSER.*typo"):
        Parser().require()
    plant(tmp_path / "typo")
    with pytest.raises(StylometryError, match="typo cannot be loaded"):
        Parser()(tokenize(["Some words."]))
