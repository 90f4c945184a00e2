"""`serve`."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from roadrisk.cli.command import command, given
from roadrisk.cli.extract import LimitFlags


@dataclass(frozen=True)
class _ServerLimits(LimitFlags):
    max_cost: Annotated[
        float | None, Option(metavar="DOLLARS", help="What all callers together may spend.")
    ] = None


@command
def serve(
    limits: _ServerLimits,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs ROADRISK_TOKEN.")
    ] = "127.0.0.1",
) -> None:
    """Serve the JSON API and the pages, until stopped."""
    from roadrisk import server

    server.serve(host, port, **given(limits))
