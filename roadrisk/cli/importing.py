"""The `import-answers` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from roadrisk.cli.command import Output, command


@command
def import_answers(
    dataset: Annotated[str, Argument(help="The dataset that the answers are about.")],
    file: Annotated[Path, Argument(help="A table with the id column and a column for each field.")],
    name: Annotated[str, Option("--as", help="A name for these answers. It may span datasets.")],
    recipe: Annotated[
        str | None, Option(help="risk, paper or a YAML file. By default the name's own, or risk.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Repoint a name that is taken.")] = False,
) -> Output:
    """Validate and store answers that were made elsewhere."""
    from roadrisk import importing

    result = importing.import_answers(dataset, file, name, recipe=recipe, replace=replace)
    rejected = result.rejected
    lines = [
        f"Answers in features_{name}: {result.new:,} new ({result.no_crash:,} with no crash), "
        f"{result.unchanged:,} unchanged, {rejected.count:,} rejected.",
        *(f"  {result.unit} {each.line:,} {each.cause}" for each in rejected.first),
    ]
    return Output(result, "\n".join(lines), undone=rejected.count > 0)
