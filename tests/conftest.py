import http.server
import shutil
import threading
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.project import Project

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--full",
        action="store_true",
        help="kill the whole demo 20 times, and measure the shifts on all 171 images",
    )


@pytest.fixture(scope="session")
def shared():
    """Real data and the authors' reference outputs, which are not part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip("needs PACS and the reference outputs in ../shared")
    return folder


@pytest.fixture
def project(tmp_path):
    """A toy dataset, with nothing built."""
    return Project(tmp_path / "project").with_images()


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built") / "project").with_images()
    project.build("report")
    return project


@pytest.fixture
def built(built_once, tmp_path):
    """A copy, in another place, of a toy study with every result built."""
    return Project(shutil.copytree(built_once.folder, tmp_path / "project"))


@pytest.fixture
def site(tmp_path):
    """A folder, and the address on loopback that serves it."""
    (folder := tmp_path / "site").mkdir()
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def lost(monkeypatch):
    """Makes the first run with both toy groups diverge, and then holds its rate."""
    from shiftcraft.training import loop

    train, rates = loop.train, []

    def first_final_diverges(run, copies, *rest, **options):
        if len(copies) == 3 and not rates:
            rates.append(run.lr)
            return loop.Outcome(None, [])
        return train(run, copies, *rest, **options)

    monkeypatch.setattr(loop, "train", first_final_diverges)
    return rates
