"""What a report says about where its figures came from."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Context:
    title: str
    lineage: dict[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    """What a reader must know before any figure."""

    made_up: bool = False
    """The crashes are invented, so no score says anything about accuracy."""
