"""A real JupyterLab on this machine's loopback, with settings of its own."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat

SETTINGS = {
    # Keeps every cell in the page, so that all of them can be inspected.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
# On a slow machine anywidget raises this error, which our widgets are built to outlive.
NOTE_SLOW_START = """addEventListener("unhandledrejection", event => {
    if (event.reason?.message !== "[anywidget] Failed to initialize model.") return;
    window.anywidgetGaveUp = true;
    event.preventDefault();
})"""
PANEL = "window.jupyterapp.shell.currentWidget"
KERNEL_IS_IDLE = f"""() => window.jupyterapp
    && {PANEL}?.sessionContext?.session?.kernel?.status === "idle"
"""
OPEN_NOTEBOOK = """async path => {
    const panel = await jupyterapp.commands.execute("docmanager:open", { path });
    await panel.revealed;
    jupyterapp.shell.activateById(panel.id);
}"""
ALL_RUN = f"""() => [...{PANEL}.content.model.cells].every(
    cell => cell.type !== "code" || (cell.executionCount && cell.executionState === "idle")
) || document.querySelector('[data-mime-type="application/vnd.jupyter.stderr"]')"""


def command(page, name, **arguments):
    """Start one of JupyterLab's commands, as its menus do."""
    start = "([name, given]) => { jupyterapp.commands.execute(name, given) }"
    page.evaluate(start, [name, arguments])


def execute(page, code):
    """What `code` prints in the open notebook's kernel."""
    return page.evaluate(
        f"""async code => {{
            const running = {PANEL}.sessionContext.session.kernel.requestExecute({{ code }});
            let printed = "";
            running.onIOPub = ({{ content }}) => (printed += content.text ?? content.evalue ?? "");
            await running.done;
            return printed;
        }}""",
        code,
    )


@dataclass
class Lab:
    folder: Path
    address: str
    token: str

    def open(self, page, name):
        page.add_init_script(NOTE_SLOW_START)
        workspace = secrets.token_hex(4)
        page.goto(f"{self.address}/lab/workspaces/{workspace}/tree/{name}?token={self.token}")
        page.wait_for_function(KERNEL_IS_IDLE, timeout=120_000)

    def write(self, *sources):
        """Save a notebook of these code cells, and return its name."""
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        name = f"{secrets.token_hex(4)}.ipynb"
        nbformat.write(notebook, self.folder / name)
        return name

    def run(self, page, name):
        """Run a notebook, in the JupyterLab that the page already has or else in a new one."""
        if page.url.startswith(self.address):
            page.evaluate(OPEN_NOTEBOOK, name)
            page.wait_for_function(KERNEL_IS_IDLE, timeout=120_000)
        else:
            self.open(page, name)
        self.run_all(page)

    def run_all(self, page):
        command(page, "notebook:run-all-cells")
        page.wait_for_function(ALL_RUN, timeout=300_000, polling=200)

    def stop_kernels(self, page):
        page.evaluate("() => window.jupyterapp?.serviceManager.sessions.shutdownAll()")

    def close_notebooks(self, page):
        self.stop_kernels(page)
        page.evaluate("""() => [...window.jupyterapp?.shell.widgets("main") ?? []]
            .filter(panel => panel.context).forEach(panel => panel.dispose())""")


@contextmanager
def running_lab(home):
    folder = home / "notebooks"
    folder.mkdir()
    for plugin, values in SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex(16)
    start = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        *(f"--port={port}", f"--IdentityProvider.token={token}", "--expose-app-in-browser"),
        "--LabApp.extension_manager=readonly",  # the usual one looks extensions up online
    ]
    private = {
        "JUPYTER_CONFIG_DIR": home / "config",
        "JUPYTER_RUNTIME_DIR": home / "runtime",
        "JUPYTERLAB_SETTINGS_DIR": home / "settings",
        "JUPYTERLAB_WORKSPACES_DIR": home / "workspaces",
    }
    log = home / "lab.log"
    with (
        log.open("w", encoding="utf-8") as output,
        subprocess.Popen(
            start, cwd=folder, env=os.environ | private, stdout=output, stderr=output
        ) as server,
    ):
        try:
            while "is running at" not in log.read_text(encoding="utf-8"):
                assert server.poll() is None, log.read_text(encoding="utf-8")
                time.sleep(0.2)
            yield Lab(folder, f"http://127.0.0.1:{port}", token)
        finally:
            server.terminate()
