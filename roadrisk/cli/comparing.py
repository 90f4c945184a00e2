"""The `compare` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from featurestore.wording import counted, dollars, time_taken
from roadrisk.cli.command import Output, command, given
from roadrisk.cli.extract import Dataset, LimitFlags

if TYPE_CHECKING:
    from modeling.coding import CodingCheck
    from modeling.comparison import Contender, ExtractorComparison

_SHOWN = 5
Many = list[str] | None


@command
def compare(
    dataset: Dataset,
    limits: LimitFlags,
    names: Annotated[
        Many, Argument(metavar="[NAME]...", help="Stored extractors. They cost no calls.")
    ] = None,
    model: Annotated[
        Many, Option("--model", metavar="MODEL", help="A model to read the sample. Repeatable.")
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="Narratives. Default: 200 with an LLM, else 20,000.")
    ] = None,
    against: Annotated[
        Many, Option(metavar="FIELD=COLUMN", help="Check a field against a coded column.")
    ] = None,
    api_base: Annotated[
        Many, Option(metavar="URL", help="The models' server, or one for each LLM in order.")
    ] = None,
    recipe: Annotated[
        str | None, Option(metavar="R", help="What to ask each --model. Default: as NAME, or risk.")
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**31 - 1, help="Picks the sample and the folds.")] = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="A folder for the report.")] = None,
) -> Output:
    """Set extractors side by side: failures, agreement, cost, latency and severity scores."""
    from roadrisk import comparing

    result = comparing.compare(
        dataset,
        names or (),
        models=model or (),
        sample=sample,
        against=against or (),
        api_base=api_base or (),
        recipe=recipe,
        seed=seed,
        out=out,
        **given(limits),
    )
    silent = any(each.failed == each.asked for each in result.contenders)
    where = [f"Report: {out / 'report.html'}"] if out else []
    return Output(result, "\n\n".join([*_sections(result), *where]), undone=result.paused or silent)


def _sections(result: "ExtractorComparison") -> Iterator[str]:
    from extractor.students import NOTICE
    from roadrisk.cli.display import table
    from roadrisk.extractors import BUILTIN

    yield result.description
    header = ["extractor", "kind", "failed", "cost per 1,000", "latency"]
    yield table(header, map(_contender, result.contenders))
    seen = f", besides {result.seen:,} that a student learned from" if result.seen else ""
    yield f"All answered {counted(result.rows, 'distinct narrative')}{seen}."
    for pair in result.pairs:
        rows = ((each.field, each.measure, each.score) for each in pair.agreements)
        yield table([f"{pair.first} and {pair.second}", "measure", "value (95% interval)"], rows)
    if result.severity:
        first = result.severity[0]
        scores = (
            (metric, each.extractor, each.scores.get(metric), each.gains.get(metric))
            for metric in first.scores
            for each in result.severity
        )
        title = f"severity, {first.rows:,} rows"
        yield table([title, "answers of", "score", f"minus {first.extractor}, paired"], scores)
    for difference in result.differences[:_SHOWN]:
        fields = list(dict.fromkeys(name for row in difference.answers.values() for name in row))
        answers = (
            [name, *(_shown(values.get(field)) for field in fields)]
            for name, values in difference.answers.items()
        )
        head = f"Far apart on {difference.incident_id}: {' '.join(difference.text.split())}"
        yield f"{head}\n{table(['', *fields], answers)}"
    yield from map(_check, result.checks)
    logged = NOTICE if any(each.name == BUILTIN for each in result.contenders) else None
    yield from (note for note in result.notes if note != logged)


def _contender(each: "Contender") -> list[str]:
    causes = ", ".join(f"{cause} {count:,}" for cause, count in each.failures.items())
    return [
        each.name,
        each.kind,
        f"{each.failed:,} of {each.asked:,}" + (f" ({causes})" if causes else ""),
        "unknown" if each.cost_per_thousand is None else dollars(each.cost_per_thousand),
        "unknown" if each.latency is None else time_taken(each.latency),
    ]


def _shown(value: object) -> object:
    return ", ".join(value) if isinstance(value, list) else value


def _check(check: "CodingCheck") -> str:
    from roadrisk.cli.display import table

    checked = counted(check.rows, "row")
    lines = [f"{check.field} of {check.extractor} against {check.column}, on {checked}:"]
    lines += [f"  {each.measure} {each.score}" for each in check.agreements]
    if check.unmatched:
        codes = ", ".join(f"{code} {n:,}" for code, n in list(check.unmatched.items())[:_SHOWN])
        lines.append(f"  {sum(check.unmatched.values()):,} left out for their codes: {codes}")
    more = " --out and --json list them all." if len(check.disagreements) > _SHOWN else ""
    lines.append(f"  {counted(len(check.disagreements), 'disagreement')}.{more}")
    if check.disagreements:
        rows = (vars(each).values() for each in check.disagreements[:_SHOWN])
        lines.append(table(["incident", "answered", "coded", "narrative"], map(list, rows)))
    return "\n".join(lines)
