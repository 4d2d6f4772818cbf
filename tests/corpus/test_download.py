import hashlib
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from coref_opt.corpus import download
from tests.corpus.samples import CONLL, CONLLU, save

FILES = {"dev/a.conllu": CONLLU, "train/b.conll": CONLL}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A server on loopback for the files in `.root`, which notes the paths asked for and first has `.troubles`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    asked, troubles = [], []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not troubles:
                return super().do_GET()
            status, *headers = troubles.pop(0)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            return self.end_headers()

        def log_request(self, *_):
            asked.append(self.path)

        def log_error(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{http.server_port}"
        yield SimpleNamespace(url=url, root=tmp_path / "served", asked=asked, troubles=troubles)
        http.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    noted = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=noted.append))
    return noted


@pytest.fixture
def fetch(cli, server, pauses, tmp_path, monkeypatch):
    """Run `fetch` for a corpus of two files."""
    checksums = {place: hashlib.sha256(text.encode()).hexdigest() for place, text in FILES.items()}
    corpus = download.PublicCorpus("tiny", "owner/repo", "abc", "dep", "CC0.", checksums)
    monkeypatch.setattr(download, "public_corpus", lambda name: corpus)
    monkeypatch.setattr(download, "default_cache", lambda: tmp_path / "cache")
    for place, text in FILES.items():
        save(server.root / "owner/repo/abc/dep", text, place.split("/")[1])
    return lambda *options, url=server.url: cli("fetch", "tiny", "--mirror", url, *options)


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*") if path.is_file()
    }


def test_fetch_prints_the_folder_shows_the_licence_and_downloads_once(fetch, server, tmp_path):
    for _ in range(2):
        outcome = fetch()
        assert (outcome.status, outcome.out) == (0, f"{tmp_path / 'cache' / 'tiny'}\n")
        assert "Licence: CC0." in outcome.err
    assert files_in(tmp_path / "cache" / "tiny") == FILES
    assert len(server.asked) == 2


def test_a_damaged_file_is_downloaded_again(fetch, tmp_path):
    save(tmp_path / "to" / "tiny", "cut", "dev/a.conllu")
    assert "differs from the published file" in fetch("--to", tmp_path / "to").err
    assert files_in(tmp_path / "to" / "tiny") == FILES


def test_a_download_keeps_a_link_and_the_mode_behind_it(fetch, tmp_path):
    (tmp_path / "behind").write_text("cut")
    (tmp_path / "behind").chmod(0o640)
    link = tmp_path / "to/tiny/dev/a.conllu"
    link.parent.mkdir(parents=True)
    link.symlink_to(tmp_path / "behind")
    fetch("--to", tmp_path / "to")
    assert files_in(tmp_path / "to" / "tiny") == FILES
    assert link.is_symlink()
    assert link.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("served", "cause"), [("altered", "expected checksum"), (None, "the server answers 404")])
def test_a_failed_file_is_named_and_the_finished_ones_stay(fetch, server, pauses, tmp_path, served, cause):
    path = server.root / "owner/repo/abc/dep/b.conll"
    path.write_text(served) if served else path.unlink()
    outcome = fetch()
    assert (outcome.status, outcome.out) == (1, "")
    assert "b.conll" in outcome.err
    assert cause in outcome.err
    assert files_in(tmp_path / "cache" / "tiny") == {"dev/a.conllu": CONLLU}
    assert pauses == []


def test_a_busy_server_and_a_broken_transfer_are_tried_again(fetch, server, pauses, tmp_path):
    cut_short = (200, ("Content-Length", "99"))
    server.troubles += [(503,), (429, ("Retry-After", "30")), cut_short, (503, ("Retry-After", "9999"))]
    assert fetch().status == 0
    assert files_in(tmp_path / "cache" / "tiny") == FILES
    assert pauses == [1, 30, 4, 60]


def test_a_server_that_stays_busy_is_given_up(fetch, server):
    server.troubles += [(503,)] * 9
    outcome = fetch()
    assert (outcome.status, len(server.asked)) == (1, 5)
    assert "the server answers 503" in outcome.err


def test_without_a_connection_the_message_says_so(fetch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        outcome = fetch(url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert outcome.status == 1
    assert "no connection" in outcome.err.splitlines()[-1]


def test_an_unknown_corpus_is_refused(cli, server):
    outcome = cli("fetch", "ontonotes", "--mirror", server.url)
    assert outcome == (2, "", "error: unknown corpus 'ontonotes': choose from gum, ontogum, litbank\n")


@pytest.mark.parametrize(("name", "place"), [("gum", "gum"), ("ontogum", "ontogum"), ("litbank", "litbank/conll")])
def test_the_checksums_are_those_of_the_published_files(test_data, name, place):
    folder = test_data / "corpora" / place
    found = {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in folder.rglob("*.conll*")
    }
    assert download.public_corpus(name).checksums == found
