"""The command line: a thin layer over the workflows."""

import atexit
import gc
import importlib
import io
import logging
import pkgutil
import sys

from featurestore.errors import RoadriskError
from roadrisk.cli.command import app

for _module in pkgutil.iter_modules(__path__):
    if _module.name != "display":
        importlib.import_module(f"{__name__}.{_module.name}")


@app.callback()
def _send_notes_to_standard_error() -> None:
    handler = logging.StreamHandler()
    for package in ("extractor", "featurestore", "modeling", "roadrisk"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.INFO)


def main() -> None:
    # Searching the libraries' objects for cycles would take a quarter of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A locale's own may lack a narrative's letters.
    try:
        app(prog_name="roadrisk")
    except (RoadriskError, OSError) as error:
        from roadrisk.cli.display import printable

        sys.exit(printable(f"Error: {error}"))
