import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from support.book import ROOT


@pytest.fixture(scope="session")
def site(tmp_path_factory, testrun_uid):
    """The folder of the built website. PRIORLAB_TEST_SITE names one that is built already."""
    if built := os.environ.get("PRIORLAB_TEST_SITE"):
        return Path(built)
    # Tests run in several processes. The first to get here builds, and the others wait for it.
    shared = tmp_path_factory.getbasetemp().parent
    outcome = shared / f"site-{testrun_uid}.txt"
    with FileLock(shared / "site.lock"):
        if not outcome.exists():
            command = [
                Path(sys.executable).with_name("jupyter-book"),
                "build",
                ".",
                "-W",
                "--keep-going",
            ]
            build = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
            log = f"The build failed.\n{build.stdout[-3000:]}{build.stderr[-6000:]}"
            outcome.write_text(log if build.returncode else "", encoding="utf-8")
    if failure := outcome.read_text(encoding="utf-8"):
        pytest.fail(failure, pytrace=False)
    return ROOT / "_build" / "html"
