"""Running notebooks with papermill, in this interpreter and apart from the user's own setup."""

import logging
import os
import re
import warnings
from contextlib import ExitStack, suppress
from contextvars import Context
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from threading import Lock
from typing import Any

import nbformat
import papermill
from jupyter_client.client import KernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from smhd_core.errors import InputError

_KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
_ISOLATED = ["--InteractiveShellApp.ignore_cwd=True", "--HistoryManager.enabled=False"]
# What the standard notebook will import, for a kernel to load while it waits.
_PREPARATION = (
    "import gc; gc.set_threshold(100_000); import smhd_core.report.comparison, "
    "smhd_core.sections.cohort.figures, matplotlib.backends.backend_svg"
)
_AFRESH = "smhd_afresh"  # marks the cell that readies a kernel, which is no part of the notebook
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_LONGEST_TMPDIR = 80  # bytes; a socket adds 18
_SECONDS_TO_START = 300  # a busy machine is no failure

# It would tell of a dead kernel, which is either explained below or was ended on purpose.
logging.getLogger("papermill").addHandler(logging.NullHandler())
# On Windows, pyzmq would tell the user of a thread that it starts.
warnings.filterwarnings("ignore", "Proactor event loop", RuntimeWarning)


class _Kernel(KernelManager):
    """A running kernel, with a private folder."""

    def __init__(self, folder: Path, environment: dict[str, str], is_standard: bool) -> None:
        # With no folders to search, no other `python3` can stand in for this interpreter.
        super().__init__(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
        )
        self.clients: list[KernelClient] = []
        self.files = ExitStack()
        scratch = self.files.enter_context(_scratch())
        log = self.files.enter_context(Path(scratch, "log").open("wb"))  # noqa: SIM115
        self.connection_file = str(Path(scratch, "connection.json"))
        if os.name == "posix":  # other users of a machine can listen on a port, but not here
            self.transport, self.ip = "ipc", str(Path(scratch, "k"))
        # With a safe path, no file in the study's folder can stand in for a module.
        private = {"IPYTHONDIR": scratch, "PYTHONSAFEPATH": "1"}
        if is_standard:  # its steps use one of BLAS's threads, and the others spin as they start
            private["OPENBLAS_NUM_THREADS"] = "1"
        self.start_kernel(
            extra_arguments=[
                *_ISOLATED,
                f"--InteractiveShellApp.code_to_run={_PREPARATION if is_standard else ''}",
            ],
            cwd=str(folder),
            env={**os.environ, **environment, **private},
            stdout=log,
            stderr=log,
        )
        self.process = self.provisioner.process  # type: ignore[union-attr]

    def client(self, **options: Any) -> Any:
        self.clients.append(client := super().client(**options))
        return client

    def hang_up(self) -> None:
        """papermill leaves its connection open to a kernel that it did not start."""
        while self.clients:
            self.clients.pop().stop_channels()

    def close(self) -> None:
        with self.files:
            self.shutdown_kernel(now=True)


class Kernels:
    """Those of one build. Ctrl-C does not reach them, as each has a session of its own.

    A kernel takes as long to load as to draw a comparison. So those that run the standard notebook
    can start early, and go on to the next comparison.
    """

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment  # as it stands when a notebook begins
        self._started: list[_Kernel] = []
        self._idle: list[_Kernel] = []
        self._are_ended, self._lock = False, Lock()

    def prepare(self, folder: Path, count: int) -> None:
        for _ in range(count):
            self.give_back(self._start(folder, is_standard=True))

    def take(self, folder: Path, is_standard: bool) -> _Kernel:
        """An author's code may change anything, so it gets a kernel of its own."""
        if is_standard:
            with suppress(IndexError):
                return self._idle.pop()  # the last in use, so that a spare one stays small
        return self._start(folder, is_standard)

    def give_back(self, kernel: _Kernel) -> None:
        with self._lock:
            if not self._are_ended:
                self._idle.append(kernel)
                return
        kernel.close()

    def end(self) -> None:
        with self._lock:
            self._are_ended, idle, self._idle = True, self._idle, []
        for kernel in self._started:
            kernel.process.kill()
        for kernel in idle:
            kernel.close()

    def _start(self, folder: Path, is_standard: bool) -> _Kernel:
        # Jupyter keeps its event loop in the context, which threads must not share.
        kernel = Context().run(_Kernel, folder, self.environment, is_standard)
        self._started.append(kernel)
        if self._are_ended:
            kernel.process.kill()
        return kernel


def execute(
    notebook: NotebookNode,
    comparison: str,
    folder: Path,
    kernels: Kernels,
    *,
    is_standard: bool = False,
    **paths: str,
) -> NotebookNode:
    """The notebook as run in `folder`, without the timings, paths and warnings of this run.

    `paths` are further parameters, which hold for this run alone.
    """
    notebook.metadata = {"kernelspec": _KERNELSPEC}
    afresh = f"__import__('os').environ.update({kernels.environment!r})\nget_ipython().reset()"
    first = new_code_cell(afresh, metadata={_AFRESH: True})
    opened = nbformat.from_dict({**notebook, "cells": [first, *notebook.cells]})
    kernel, executed = kernels.take(folder, is_standard), None
    try:
        executed = Context().run(
            papermill.execute_notebook,
            opened,
            None,
            parameters={"comparison": comparison, **paths},
            progress_bar=False,
            start_timeout=_SECONDS_TO_START,
            km=kernel,
        )
    except papermill.PapermillExecutionError as error:
        cause = _COLOUR_CODE.sub("", f"{error.ename}: {error.evalue}")
        raise InputError(f"code cell {error.exec_count} failed with {cause}") from error
    except DeadKernelError as error:
        raise InputError("Python stopped while running it, perhaps out of memory.") from error
    finally:
        kernel.hang_up()
        if is_standard and executed:
            kernels.give_back(kernel)
        else:
            kernel.close()
    return _without_traces(executed, comparison)


def _scratch() -> TemporaryDirectory[str]:
    """A private folder for a kernel's sockets, whose paths must fit in 103 bytes on a Mac."""
    is_too_long = os.name == "posix" and len(os.fsencode(gettempdir())) > _LONGEST_TMPDIR
    # Windows deletes no open file, and a kernel that was just killed may still hold its log.
    return TemporaryDirectory(
        prefix="smhd-", dir="/tmp" if is_too_long else None, ignore_cleanup_errors=True
    )


def _without_traces(notebook: NotebookNode, comparison: str) -> NotebookNode:
    clean = nbformat.v4.new_notebook(
        metadata={"kernelspec": _KERNELSPEC, "language_info": notebook.metadata.language_info}
    )
    for number, cell in enumerate(cell for cell in notebook.cells if _AFRESH not in cell.metadata):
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
