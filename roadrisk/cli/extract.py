"""`extract`, `enqueue` and `worker`."""

import logging
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Option

from roadrisk.cli.command import Output, command, given

log = logging.getLogger(__name__)

Dataset = Annotated[str, Argument(metavar="DATASET", help="A dataset that `load` has made.")]
DryRun = Annotated[
    bool, Option("--dry-run", help="Show the first prompt and an estimate, and send nothing.")
]
Wait = Annotated[bool, Option("--wait", help="Follow the batch until the workers finish it.")]


def _option(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help)


@dataclass(frozen=True)
class LimitFlags:
    max_cost: Annotated[
        float | None, _option("DOLLARS", "Pause before the batch could spend more than this.")
    ] = None
    price: Annotated[
        str | None, _option("IN,OUT", "Dollars a million tokens, if LiteLLM lists no price.")
    ] = None
    rpm: Annotated[float | None, _option("N", "Most requests a minute, over all workers.")] = None
    tpm: Annotated[float | None, _option("N", "Most tokens a minute, over all workers.")] = None
    timeout: Annotated[
        float | None, _option("SECONDS", "How long one request may take. Default: 300.")
    ] = None


@dataclass(frozen=True)
class _ChoiceFlags:
    model: Annotated[str | None, _option("MODEL", "Any LiteLLM model, or builtin.", "--model")] = (
        None
    )
    extractor: Annotated[
        str | None, _option("NAME", "A stored extractor, in place of --model.")
    ] = None
    api_base: Annotated[str | None, _option("URL", "The address of the model's server.")] = None
    recipe: Annotated[
        str | None, _option("R", "What to ask: risk (the default), paper, or a YAML file.")
    ] = None
    pack: Annotated[int | None, _option("N", "Narratives in a request. Default: 1.")] = None
    name: Annotated[
        str | None, _option("NAME", "Name the extractor, and its view features_NAME.", "--as")
    ] = None
    replace: Annotated[
        bool | None, Option("--replace", help="Repoint the name. The old answers stay.")
    ] = None
    same_model: Annotated[
        bool | None,
        Option("--same-model/--other-model", help="What a known model at a new address is."),
    ] = None
    temperature: Annotated[float | None, _option("T", "Default: 0.")] = None
    max_tokens: Annotated[int | None, _option("N", "The cap on a reply, with its reasoning.")] = (
        None
    )
    limit: Annotated[int | None, _option("N", "Read only a fixed random sample of N texts.")] = None


@dataclass(frozen=True)
class ExtractFlags(LimitFlags, _ChoiceFlags):
    pass


@command
def extract(dataset: Dataset, flags: ExtractFlags, dry_run: DryRun = False) -> Output:
    """Have a model read a dataset's narratives, here and now."""
    from roadrisk import extraction

    if dry_run:
        return _estimate(dataset, flags)
    status = extraction.extract(dataset, **given(flags))
    where = f"\nThe answers are in the view features_{status.extractor}."
    text = status.summary() + (where if status.answered or status.reused else "")
    return Output(status, text, status.undone)


@command
def enqueue(
    dataset: Dataset, flags: ExtractFlags, dry_run: DryRun = False, wait: Wait = False
) -> Output:
    """Have the workers read a dataset's narratives. Prints the batch's id."""
    from roadrisk import extraction

    if dry_run:
        return _estimate(dataset, flags)
    status = extraction.enqueue(dataset, wait=wait, **given(flags))
    if note := status.summary() if wait else status.next_step():
        log.info(note)
    return Output(status, str(status.id), wait and status.undone)


@command
def worker(
    processes: Annotated[
        int, Option(min=1, max=64, metavar="N", help="One keeps hundreds of calls in flight.")
    ] = 1,
) -> None:
    """Work on enqueued batches until stopped. Needs ROADRISK_DB and ROADRISK_BROKER."""
    from extractor.workers import run_worker

    run_worker(processes)


def _estimate(dataset: str, flags: ExtractFlags) -> Output:
    from roadrisk import extraction

    plan = extraction.estimate(dataset, **given(flags))
    return Output(plan, "\n\n".join(filter(None, [plan.prompt, plan.summary()])))
