"""Starts daemons and renderers as real processes, without the second that imports take.

Each is forked from the process that wants it, and runs its own `__main__` in place of an exec.
So whatever a test has patched before the start is patched there too.
"""

import contextvars
import gc
import importlib
import logging
import os
import runpy
import signal
import subprocess
import sys
import traceback

CAN_FORK = sys.platform == "linux"
_PRELOADED = "editor_backend.cli.serve", "editor_backend.daemon.running", "renderer_stub.connection"
_FORKED = {"editor_backend", "renderer_stub"}


class Forked(subprocess.Popen):
    """A `Popen` of `python -m MODULE …`. Any other command is run as usual."""

    def __init__(self, command, *, prelude=lambda: None, **options):
        words = list(map(str, command)) if isinstance(command, list) else []
        arguments = words[words.index("-m") + 1 :] if "-m" in words else [None]
        if arguments[0] in _FORKED:
            for name in _PRELOADED:
                importlib.import_module(name)
            environment = dict(options.get("env") or os.environ)
            options["preexec_fn"] = lambda: _become(arguments, environment, prelude)
        super().__init__(command, **options)


def _become(arguments, environment, prelude):
    code = 1
    try:
        # Nothing inherited is ever freed, or it would close a descriptor that has a new use.
        gc.freeze()
        gc.enable()
        _inherited = sys.stdin, sys.stdout, sys.stderr, logging.root.handlers
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # as Python does when it starts
            signal.signal(ignored, signal.SIG_IGN)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # which also lets `Popen` return
        sys.stdin, sys.stdout, sys.stderr = (
            open(number, mode, buffering=1, closefd=False)  # noqa: SIM115
            for number, mode in enumerate("rww")
        )
        logging.root.handlers, sys.argv, subprocess.Popen = [], arguments, Forked
        os.environ.clear()
        os.environ.update(environment)
        prelude()
        contextvars.Context().run(runpy.run_module, arguments[0], run_name="__main__")
        code = 0
    except SystemExit as leaving:
        code = leaving.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)
