import compileall

import pytest
from support.course import Course
from support.isolation import SharedServers

from priorlab.course.sandbox import bubblewrap, unprivileged, view


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.fixture(autouse=True)
def pages_without_python(monkeypatch):
    """Spares each `assign` the seconds that it takes to compile the package for its page."""
    monkeypatch.setattr("priorlab.page.runtime.parts", lambda *_, **__: {})


@pytest.fixture(scope="session", autouse=True)
def bytecode():
    """As in an installed package. A sandbox cannot save any, and would compile at each start."""
    compileall.compile_dir(view.PACKAGE, quiet=1)


@pytest.fixture(scope="module")
def servers():
    shared = SharedServers()
    yield shared
    shared.close_all()


@pytest.fixture(autouse=True)
def shared_servers(servers, monkeypatch):
    for module in (bubblewrap, unprivileged):
        monkeypatch.setattr(module, "servers", servers)
