"""The package as a wheel, in a new environment and an empty folder, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from jupyter_cache import get_cache
from support.book import NOTEBOOKS, PAGES, ROOT

from priorlab.site.execution import package_digest
from priorlab.site.lab import copy_notebooks


@pytest.fixture(scope="module")
def priorlab(tmp_path_factory):
    """The installed command. Its dependencies are borrowed from the environment of the tests."""
    folder = tmp_path_factory.mktemp("installed")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True)  # makes the wheel from the source archive, so tries both
    venv.create(folder / "env", symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder / "env"})
    python = Path(paths["scripts"], Path(sys.executable).name)
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index"]
    subprocess.run([*pip, *folder.glob("*.whl")], check=True)
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    return Path(paths["scripts"], "priorlab")


def borrow_chapters(site, work, but):
    """Copy the executed chapters, which serve only a package that has the very same files."""
    source, cache = (folder / ".priorlab_cache" for folder in (site.parent, work / "_build"))
    if source.exists():
        copy = get_cache(shutil.copytree(source, cache) / package_digest())
        for record in copy.list_cache_records():
            if Path(record.uri).stem == but:
                copy.remove_cache(record.pk)


def test_build_makes_the_whole_site(priorlab, site, tmp_path):
    borrow_chapters(site, tmp_path, but="03_scale")
    run = subprocess.run(
        [priorlab, "build", "--out", "site"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.splitlines()[-1] == (tmp_path / "site" / "book" / "welcome.html").as_uri()
    assert str(ROOT) not in run.stdout
    assert (tmp_path / "_build" / ".priorlab_cache" / package_digest()).exists()
    assert [name for name in PAGES if not (tmp_path / "site" / f"{name}.html").exists()] == []
    assert 'id="scale-check"' in (tmp_path / "site/notebooks/03_scale.html").read_text("utf-8")


def test_lab_serves_the_notebooks_and_keeps_a_students_edits(priorlab, tmp_path):
    (tmp_path / "work").mkdir()
    edited = tmp_path / "work" / "03_scale.ipynb"
    edited.write_text("my own work", encoding="utf-8")
    runtime = tmp_path / "runtime"
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1"]
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(runtime)}
    with subprocess.Popen(
        [priorlab, "lab", "work", *options], cwd=tmp_path, env=environment
    ) as lab:
        while not (found := list(runtime.glob("jpserver-*-open.html"))):
            assert lab.poll() is None
            time.sleep(0.2)
        server = json.loads(Path(str(found[0]).replace("-open.html", ".json")).read_bytes())
        request = build_opener(ProxyHandler({})).open
        try:
            listing = json.load(request(f"{server['url']}api/contents?token={server['token']}"))
        finally:
            request(f"{server['url']}api/shutdown?token={server['token']}", data=b"")
    assert {entry["name"] for entry in listing["content"]} == {path.name for path in NOTEBOOKS}
    assert edited.read_text(encoding="utf-8") == "my own work"


def test_only_missing_notebooks_are_copied_again(tmp_path):
    assert copy_notebooks(tmp_path) == []
    (tmp_path / NOTEBOOKS[0].name).unlink()
    assert len(copy_notebooks(tmp_path)) == len(NOTEBOOKS) - 1
    assert (tmp_path / NOTEBOOKS[0].name).read_bytes() == NOTEBOOKS[0].read_bytes()


def test_any_change_to_the_package_outdates_the_executed_chapters(tmp_path):
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "table.csv").write_text("1", encoding="utf-8")
    before = package_digest(tmp_path)
    (tmp_path / "__pycache__" / "module.pyc").write_text("compiled", encoding="utf-8")
    assert package_digest(tmp_path) == before
    (tmp_path / "table.csv").write_text("2", encoding="utf-8")
    assert package_digest(tmp_path) != before
