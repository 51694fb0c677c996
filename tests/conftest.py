import contextlib
import json
import os
import socket
import threading
from pathlib import Path
from typing import NamedTuple

import hypothesis
import portalocker
import pytest

import mrctl_jax
from mrctl_jax import cli

collect_ignore = ["record_references.py"]
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

# The quickstart with both controls and phrases. Most tests share the model that it trains.
TRAINING = (
    "--config=quickstart",
    "--config.controls=sentences,length",
    "--config.data.development=true",
    "--config.data.phrases=20",
    "--config.orders=4",
)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def refused(self, *words):
        """Whether the call was unusable, and said so in a last line with these words."""
        last = self.err.splitlines()[-1]
        clean = "Traceback" not in self.err and last.startswith("mrctl: ")
        return self.status == 2 and not self.out and clean and all(word in last for word in words)


@pytest.fixture
def mrctl(capsys):
    def run(*arguments):
        status = cli.main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """The folder that a command fills, which all of xdist's workers share."""
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def make(name, *command):
        with portalocker.Lock(base / f"{name}.lock", timeout=3600):
            if not (base / f"{name}.done").exists():
                assert cli.main([*map(str, command), str(base / name)]) == 0
                (base / f"{name}.done").touch()
        return base / name

    return make


@pytest.fixture(scope="session")
def workdir(made_once):
    return made_once("run", "train", *TRAINING, "--workdir")


@pytest.fixture(scope="session")
def model(workdir):
    return mrctl_jax.load(workdir)


@pytest.fixture(scope="session")
def shipped():
    return mrctl_jax.load()


@contextlib.contextmanager
def serving(model):
    """The address of the service for a model, in a thread of this process."""
    import uvicorn  # which a host that tests only the kernel may lack

    from mrctl_jax.web.app import make_app

    server = uvicorn.Server(uvicorn.Config(make_app(model), log_level="critical"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def url(shipped):
    with serving(shipped) as address:
        yield address


@pytest.fixture(scope="session")
def corpora():
    path = Path(os.environ.get("MRCTL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not path.is_dir():
        pytest.skip("the public corpora are absent: set MRCTL_DATA to their folder")
    return path


@pytest.fixture(scope="session")
def tfds_dir(corpora, made_once):
    pytest.importorskip("tensorflow_datasets")
    return made_once("tfds", "prepare", "--source", corpora / "e2e_refined", "--data-dir")


@pytest.fixture(scope="session")
def e2e(tfds_dir):
    from mrctl_jax.data import e2e_refined

    return e2e_refined.read(data_dir=str(tfds_dir))
