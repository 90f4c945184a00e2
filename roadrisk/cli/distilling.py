"""The `distill` and `triage` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from featurestore.wording import counted
from roadrisk.cli.command import Output, command

Replace = Annotated[bool, Option("--replace", help="Repoint a name that is taken.")]


@command
def distill(
    teacher: Annotated[str, Argument(help="The extractor whose stored answers to learn from.")],
    name: Annotated[str, Option("--as", help="A name for the student.")],
    replace: Replace = False,
    out: Annotated[Path | None, Option(help="Also write the weights to this file.")] = None,
) -> Output:
    """Train a small, fast reader to imitate an extractor."""
    from roadrisk import distilling
    from roadrisk.cli.display import table

    result = distilling.distill(teacher, name, replace=replace, out=out)
    scored = result.held_out - result.declined - result.near_copies
    rows = ((each.field, each.measure, each.score) for each in result.agreements)
    unscored = {"declined": result.declined, "too like a learned one": result.near_copies}
    asides = " and ".join(f"{n:,} {why}" for why, n in unscored.items() if n)
    aside = f", not counting {asides}" if asides else ""
    lines = [
        f"Stored {name}: version {result.version}, {result.size / 1e6:.1f} MB.",
        f"Agreement with {teacher} on {counted(scored, 'held-out text')}{aside}:\n",
        table(["field", "measure", "value (95% interval)"], rows),
        f"\nUse it with `roadrisk extract DATASET --extractor {name}`.",
    ]
    return Output(result, "\n".join(lines))


@command
def triage(
    dataset: Annotated[str, Argument(help="The narratives on which to set the threshold.")],
    student: Annotated[str, Option(help="The student, which reads everything.")],
    teacher: Annotated[str, Option(help="The LLM extractor, which reads the risky share.")],
    name: Annotated[str, Option("--as", help="A name for the triage.")],
    share: Annotated[
        float, Option(help="The most narratives to send to the LLM, from 0 to 1.")
    ] = 0.5,
    by: Annotated[
        str | None, Option(help="The score to rank by. By default the one with the finest scale.")
    ] = None,
    replace: Replace = False,
) -> Output:
    """Make an extractor that asks the LLM only about risky or unfamiliar narratives."""
    from roadrisk import triaging

    result = triaging.triage(
        dataset, name, student=student, teacher=teacher, share=share, by=by, replace=replace
    )
    unscored = f", {result.unscored:,} of them for lack of a score" if result.unscored else ""
    lines = [
        f"{name} (version {result.version}) asks {teacher} when {student} declines a narrative, "
        f"finds no crash in it, or puts its {result.field} at {result.threshold:g} or more.",
        f"That is {result.sent:,} of {counted(result.texts, 'narrative')} tried "
        f"({result.sent / result.texts:.0%}){unscored}.",
        f"Use it with `roadrisk extract {dataset} --extractor {name}`.",
    ]
    return Output(result, "\n".join(lines))
