"""How a function becomes a command: option groups, `--json` and the exit status."""

import dataclasses
import functools
import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

app = typer.Typer(
    help="Turn crash narratives into risk features, and train models on them.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # They print local variables, which may hold keys.
    rich_markup_mode=None,
)

_KEYWORD = inspect.Parameter.KEYWORD_ONLY
_JSON = inspect.Parameter(
    "as_json",
    _KEYWORD,
    default=False,
    annotation=Annotated[bool, typer.Option("--json", help="Print the result as JSON.")],
)


@dataclasses.dataclass(frozen=True)
class Output:
    """A command's result, as `facts` for scripts and as `text` for people."""

    facts: object
    text: str
    undone: bool = False


def given(group: Any) -> dict[str, Any]:
    """The options of a group that the user typed."""
    return {name: value for name, value in vars(group).items() if value is not None}


def command(function: Callable[..., Output | None]) -> None:
    """Register a command. A parameter typed as a dataclass becomes that class's options.

    Commands import their workflow when they run, which keeps `--help` quick.
    """
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    signature = inspect.signature(function)
    for parameter in signature.parameters.values():
        if isinstance(group := parameter.annotation, type) and dataclasses.is_dataclass(group):
            groups[parameter.name] = group
            parameters += inspect.signature(group).parameters.values()
        else:
            parameters.append(parameter)
    if signature.return_annotation is not None:
        parameters.append(_JSON)

    @functools.wraps(function)
    def invoke(as_json: bool = False, **values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
        if output := function(**values):
            _show(output, as_json)

    invoke.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [parameter.replace(kind=_KEYWORD) for parameter in parameters]
    )
    invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app.command()(invoke)


def _show(output: Output, as_json: bool) -> None:
    from roadrisk.cli.display import printable, to_json

    if text := to_json(output.facts) if as_json else printable(output.text):
        print(text)
    if output.undone:
        sys.exit(1)
