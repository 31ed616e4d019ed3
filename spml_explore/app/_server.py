"""Serving the dashboard with Voilà, and the lessons with JupyterLab."""

import logging
import secrets
import shutil
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from tornado.ioloop import IOLoop
from traitlets.config import Config
from voila.app import Voila

from spml_explore.data import InputError

ABANDONED_KERNEL_SECONDS = 120


def bundled(name: str) -> Path:
    """``app.ipynb`` or ``notebooks``: inside an installed wheel, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    return (package / "_bundled" if (package / "_bundled").is_dir() else package.parent) / name


class _OwnPython(KernelSpecManager):
    """Ignores installed kernels: a user's "python3" may be one that lacks this package."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


def _allow_shutdown(request: Any, notebook: Any, cwd: str) -> None:
    # Reading the token sets the cookie without which a closing page cannot end its kernel.
    request.xsrf_token  # noqa: B018


def configure_server(config: Config, *, idle_seconds: int = ABANDONED_KERNEL_SECONDS) -> None:
    """Give a Jupyter or Voilà server the settings that the dashboard needs.

    A closed page ends its kernel. A kernel with no page at all is ended after ``idle_seconds``.
    """
    config.VoilaConfiguration.prelaunch_hook = _allow_shutdown
    # The dashboard sends plotly.js itself, so this extension is 5 MB for nothing.
    config.VoilaConfiguration.extension_denylist = ["jupyterlab-plotly"]
    config.MappingKernelManager.cull_idle_timeout = idle_seconds
    config.MappingKernelManager.cull_interval = max(idle_seconds // 4, 1)


class _DashboardServer(Voila):
    def listen(self) -> None:
        # Voilà settles on a free port in this call, which returns only when the server stops.
        IOLoop.current().add_callback(self._announce)
        super().listen()

    def _announce(self) -> None:
        print(f"spml-explore is at {self._address()}\nPress Ctrl-C to stop it.", flush=True)

    def _address(self) -> str:
        return f"http://{self.ip}:{self.port}/?token={self.token}"

    def launch_browser(self) -> None:
        # Voilà's own opens the address without the token. A private file that redirects keeps
        # the token off the browser's command line, which other users of the machine can read.
        page = Path(self.connection_dir, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0;url={self._address()}">')
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


def serve_dashboard(port: int, *, open_browser: bool) -> None:
    config = Config()
    configure_server(config)
    config.VoilaConfiguration.kernel_spec_manager_class = _OwnPython
    config.MappingKernelManager.transport_encryption = "auto"
    config.Voila.update(
        ip="127.0.0.1",
        port=port,
        token=secrets.token_hex(24),
        open_browser=open_browser,
        log_level="ERROR",
        tornado_settings={"allow_remote_access": False},
    )
    # Tornado warns about Jupyter's own ping settings, on which nobody can act.
    logging.getLogger("tornado.general").setLevel(logging.ERROR)
    # Voilà serves the images beside its notebook, so the notebook gets an empty folder.
    with tempfile.TemporaryDirectory(prefix="spml-explore-") as folder:
        notebook = shutil.copy(bundled("app.ipynb"), folder)
        _DashboardServer.launch_instance([str(notebook)], config=config)


def copy_lessons(folder: Path) -> list[Path]:
    """Copy the lessons that the folder lacks, never over a file. Returns the new files."""
    copied = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for lesson in sorted(bundled("notebooks").glob("*.ipynb")):
            target = folder / lesson.name
            if not target.exists():
                copied.append(shutil.copyfile(lesson, target))
    except OSError as error:
        raise InputError(f"Cannot copy the lessons to {folder}: {error.strerror}.") from error
    return copied


def serve_lessons(folder: Path, port: int, *, open_browser: bool) -> None:
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            "--ServerApp.ip=127.0.0.1",
            f"--ServerApp.port={port}",
            f"--ServerApp.kernel_spec_manager_class={__name__}.{_OwnPython.__name__}",
            "--ServerApp.allow_root=True",
            *([] if open_browser else ["--no-browser"]),
        ]
    )
