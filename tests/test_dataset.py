import hashlib
import http.server
import io
import json
import threading
import zipfile

import pytest

tfds = pytest.importorskip("tensorflow_datasets")

from tfds_e2e_refined import ATTRIBUTES, archive  # noqa: E402


def _record(number, name="ASH"):
    def by_attribute(empty, **given):
        return dict.fromkeys(ATTRIBUTES, empty) | given

    mr = {
        "value": by_attribute("", name=name, priceRange="£20-25"),
        "value_lex": by_attribute("", name="NAME", priceRange="£20-25"),
        "order": by_attribute(0, name=2, priceRange=1),
        "idx_sen": by_attribute(0, name=2, priceRange=1),
        "num_sen": 2,
    }
    return {"id": number, "mr": mr, "txt": f"Pay £20-25. Try {name}.", "txt_lex": "Try NAME."}


def _zip(count=3, name="ASH"):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        for member in archive.FILES.values():
            file.writestr(f"release/{member}", json.dumps([_record(i, name) for i in range(count)]))
    return content.getvalue()


RELEASE = _zip()


@pytest.fixture
def publisher(monkeypatch):
    """A loopback server in the publisher's place, for a release of three records a split."""

    class Handler(http.server.BaseHTTPRequestHandler):
        status, content, length, requests = 200, RELEASE, None, 0

        def do_GET(self):
            Handler.requests += 1
            self.send_response(self.status)
            self.send_header("Content-Length", str(self.length or len(self.content)))
            self.end_headers()
            self.wfile.write(self.content)

        def log_message(self, *_):
            pass

    blob = hashlib.sha1(b"blob %d\0%b" % (len(RELEASE), RELEASE)).hexdigest()
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(archive, "URL", f"http://127.0.0.1:{server.server_port}/release.zip")
        monkeypatch.setattr(archive, "GIT_BLOB_ID", blob)
        monkeypatch.setattr(archive, "SIZES", dict.fromkeys(archive.FILES, 3))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield Handler
        server.shutdown()


def test_the_download_builds_every_field_and_happens_once(mrctl, publisher, tmp_path):
    assert [mrctl("prepare", "--data-dir", tmp_path).status for _ in range(2)] == [0, 0]
    assert publisher.requests == 1
    source = tfds.data_source("e2e_refined", split="validation", data_dir=tmp_path)
    plain = json.dumps(source[1], default=lambda x: x.decode() if isinstance(x, bytes) else int(x))
    assert json.loads(plain) == _record(1)
    info = tfds.builder("e2e_refined", data_dir=tmp_path).info
    assert "Toyama" in info.citation
    assert info.redistribution_info.license == "CC BY-SA 4.0"


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 404},
        {"content": RELEASE[:99]},
        {"content": RELEASE[:99], "length": len(RELEASE)},
        {"content": _zip(name="ELM")},
    ],
    ids=["missing", "short", "cut off", "wrong"],
)
def test_a_bad_download_says_what_to_fetch_and_where_to_put_it(mrctl, publisher, tmp_path, fault):
    for name, value in fault.items():
        setattr(publisher, name, value)
    place = tmp_path / "downloads" / "manual" / archive.NAME
    assert mrctl("prepare", "--data-dir", tmp_path).refused(archive.URL, str(place))
    assert not place.exists()

    place.parent.mkdir(parents=True, exist_ok=True)
    place.write_bytes(RELEASE)
    assert mrctl("prepare", "--data-dir", tmp_path).status == 0


@pytest.mark.parametrize("content", [None, RELEASE[:-30], b"text", _zip(count=2)], ids=range(4))
def test_a_bad_local_archive_is_refused(mrctl, publisher, tmp_path, write, content):
    source = write("a.zip", content) if content else tmp_path / "absent.zip"
    outcome = mrctl("prepare", "--source", source, "--data-dir", tmp_path / "data")
    assert outcome.refused(str(source), archive.URL)
    assert publisher.requests == 0


def test_a_folder_equals_its_zip_and_other_records_are_not_ignored(mrctl, publisher, write):
    from mrctl_jax.data import e2e_refined

    source = write("a.zip", RELEASE)
    folder, data = source.with_name("unpacked"), source.with_name("data")
    zipfile.ZipFile(source).extractall(folder)
    plan, text = e2e_refined.read(str(folder), str(data))["test"][0]
    assert (str(plan), text) == ("priceRange[£20-25]. name[ASH]", "Pay £20-25. Try ASH.")
    assert mrctl("prepare", "--source", source, "--data-dir", data).status == 0
    other = write("b.zip", _zip(name="ELM"))
    assert mrctl("prepare", "--source", other, "--data-dir", data).refused("other records")


@pytest.mark.corpus
def test_the_real_corpus_has_its_published_sizes(tfds_dir):
    splits = tfds.data_source("e2e_refined", data_dir=tfds_dir)
    sizes = {str(name): len(source) for name, source in splits.items()}
    assert sizes == {"train": 40_560, "validation": 4_489, "test": 4_555}
