"""Scores and tables of methods, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from featurestore.wording import counted

if TYPE_CHECKING:
    from collections.abc import Iterable

    from modeling.methods.tables import Table
    from modeling.splits import Drop
    from roadrisk.training import Ablated, Scored


def scored_text(scored: Scored) -> str:
    from roadrisk.cli.display import table

    result = scored.evaluation
    lines = [
        *scored.context.notices,
        f"Model {scored.model}@{scored.version}: {result.split_description}.",
    ]
    if not scored.context.made_up:
        scores = [
            (name, f"{s.value:.3f}", f"{s.low:.3f} to {s.high:.3f}", s.counts)
            for name, s in result.scores.items()
        ]
        lines += ["", table(("score", "value", "95% interval", "count"), scores), ""]
        lines += [result.rule] if result.rule else []
        lines += [
            f"Gain over {_rival(rival.name)}, on {counted(rival.rows, 'row')}: {name} "
            f"{gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"
            for rival in result.comparisons
            for name, gain in list(rival.gains.items())[:1]
        ]
    lines += _cleaning(result.ledger, result.left_out)
    lines += [*result.notes, *([f"Report: {scored.report}"] if scored.report else [])]
    return "\n".join(lines)


def ablated_text(ablated: Ablated) -> str:
    result = ablated.ablation
    lines = [*ablated.context.notices, f"{result.rows:,} incidents: {result.split_description}."]
    lines += [*_cleaning(result.ledger, result.left_out), *result.notes]
    for each in result.tables:
        lines += ["", *_method_table(each)]
    return "\n".join(lines + ([f"\nReport: {ablated.report}"] if ablated.report else []))


def _rival(name: str) -> str:
    return "the base rate" if name == "base rate" else f"{name} only"


def _cleaning(ledger: Iterable[Drop], left_out: dict[str, str]) -> list[str]:
    rows = [
        f"{counted(each.rows, 'row')} set aside: {each.reason}." for each in ledger if each.rows
    ]
    return rows + [f"Left out {name}: {why.rstrip('.')}." for name, why in left_out.items()]


def _method_table(methods: Table) -> list[str]:
    from roadrisk.cli.display import table

    main, *others = methods.metrics
    rows = [
        (
            row.name,
            row.scores.get(main),
            row.differences.get(main),
            *(f"{row.scores[name].value:.3f}" if name in row.scores else "" for name in others),
        )
        for row in methods.rows
    ]
    return [
        methods.title,
        table(("method", main, "minus the default", *others), rows),
        *(f"Skipped {name}: {why}" for name, why in methods.skipped.items()),
        *([str(methods.friedman)] if methods.friedman else []),
        *methods.notes,
    ]
