"""Running one notebook with papermill, in this interpreter and apart from the user's own setup."""

import logging
import os
import re
from contextvars import Context
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from smhd_core.errors import InputError

_KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
_ISOLATED = ["--InteractiveShellApp.ignore_cwd=True", "--HistoryManager.enabled=False"]
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_LONGEST_TMPDIR = 80  # bytes; a socket adds 18
_SECONDS_TO_START = 300  # a busy machine is no failure

# It would tell of a dead kernel, which is either explained below or was ended on purpose.
logging.getLogger("papermill").addHandler(logging.NullHandler())


class Kernels:
    """Those of one build. Ctrl-C does not reach them, as each has a session of its own."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment
        self._started: list[Popen] = []
        self._are_ended = False

    def add(self, kernel: Popen) -> None:
        self._started.append(kernel)
        if self._are_ended:
            kernel.kill()

    def end(self) -> None:
        self._are_ended = True
        for kernel in self._started:
            kernel.kill()


def execute(
    notebook: NotebookNode, comparison: str, folder: Path, kernels: Kernels, **paths: str
) -> NotebookNode:
    """The notebook as run in `folder`, without the timings, paths and warnings of this run.

    `paths` are further parameters, which hold for this run alone.
    """
    notebook.metadata = {"kernelspec": _KERNELSPEC}
    with _scratch() as scratch, Path(scratch, "log").open("w") as log:
        # With a safe path, no file in the study's folder can stand in for a module.
        private = {"IPYTHONDIR": scratch, "PYTHONSAFEPATH": "1"}
        launch = {
            "cwd": str(folder),
            "env": {**os.environ, **kernels.environment, **private},
            "stdout": log,
            "stderr": log,
        }
        try:
            # Jupyter keeps its event loop in the context, which threads must not share.
            executed = Context().run(
                papermill.execute_notebook,
                notebook,
                None,
                parameters={"comparison": comparison, **paths},
                progress_bar=False,
                start_timeout=_SECONDS_TO_START,
                kernel_manager_class=_manager(Path(scratch), launch, kernels),
                extra_arguments=list(_ISOLATED),
                shutdown_kernel="immediate",
            )
        except papermill.PapermillExecutionError as error:
            cause = _COLOUR_CODE.sub("", f"{error.ename}: {error.evalue}")
            raise InputError(f"code cell {error.exec_count} failed with {cause}") from error
        except DeadKernelError as error:
            raise InputError("Python stopped while running it, perhaps out of memory.") from error
    return _without_traces(executed, comparison)


def _scratch() -> TemporaryDirectory[str]:
    """A private folder for a kernel's sockets, whose paths must fit in 103 bytes on a Mac."""
    is_too_long = os.name == "posix" and len(os.fsencode(gettempdir())) > _LONGEST_TMPDIR
    return TemporaryDirectory(prefix="smhd-", dir="/tmp" if is_too_long else None)


def _manager(scratch: Path, launch: dict[str, Any], kernels: Kernels) -> type[AsyncKernelManager]:
    class Pinned(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, no other `python3` can stand in for this interpreter.
            super().__init__(**options, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
            if os.name == "posix":  # other users of a machine can listen on a port, but not here
                self.transport, self.ip = "ipc", str(scratch / "k")

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**{**options, **launch})
            kernels.add(self.provisioner.process)  # type: ignore[union-attr]

    return Pinned


def _without_traces(notebook: NotebookNode, comparison: str) -> NotebookNode:
    clean = nbformat.v4.new_notebook(
        metadata={"kernelspec": _KERNELSPEC, "language_info": notebook.metadata.language_info}
    )
    for number, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags")
        cell.update(
            id=f"cell-{number}", metadata=nbformat.from_dict({"tags": tags} if tags else {})
        )
        if "injected-parameters" in (tags or ()):
            cell.source = f"comparison = {comparison!r}"
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        clean.cells.append(cell)
    return clean
