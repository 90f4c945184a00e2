"""Having an extractor read a dataset's narratives, here or on the workers."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from pydantic import PositiveInt

from extractor.jobs import start_batch
from extractor.reading import Reading
from featurestore.answers import Answer, find_answers
from featurestore.datasets import get_dataset
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor
from featurestore.keys import text_key
from featurestore.queue.batches import Limits, State
from featurestore.queue.enqueueing import create_batch, create_batch_of_texts
from featurestore.queue.figures import BatchStatus, batch_status
from featurestore.queue.selection import EXAMPLES, Selection, survey
from featurestore.remasking import refresh_masking
from featurestore.store import Db, Store, connect
from roadrisk.extractors import Choice, choose_extractor, preview_extractor
from roadrisk.following import run_here, wait_for_workers
from roadrisk.planning import Plan, plan, with_price

log = logging.getLogger(__name__)

Ids = Collection[str] | None


class _Options(Choice, Limits):
    limit: PositiveInt | None = None
    seed: int = 0


def extract(dataset: str, *, db: Db = None, ids: Ids = None, **options: Any) -> BatchStatus:
    """Read every text that has no answer yet, in this process.

    The options are those of `roadrisk extract`, with `name` for `--as`. `ids` limits it to some
    incidents. A pause or a failed text raises nothing: see `undone` on the result.
    """
    store = connect(db)
    return run_here(store, _create(store, dataset, ids, options, on_workers=False))


def start(dataset: str, *, db: Db = None, ids: Ids = None, **options: Any) -> BatchStatus:
    """The same, in the background of this process."""
    store = connect(db)
    batch_id = _create(store, dataset, ids, options, on_workers=False)
    start_batch(store, batch_id).detach()
    return batch_status(store, batch_id)


def enqueue(
    dataset: str, *, db: Db = None, ids: Ids = None, wait: bool = False, **options: Any
) -> BatchStatus:
    """The same, on the workers."""
    from extractor.workers import Broker

    store = connect(db)
    broker = Broker(store)
    batch_id = _create(store, dataset, ids, options, on_workers=True)
    log.info("Batch %s is enqueued.", batch_id)
    if not broker.wake_a_worker():
        log.warning(
            "Redis at %s is down or refuses ROADRISK_BROKER's password. The batch starts as soon "
            "as a worker can reach it.",
            broker.address,
        )
    return wait_for_workers(store, batch_id) if wait else batch_status(store, batch_id)


def estimate(dataset: str, *, db: Db = None, ids: Ids = None, **options: Any) -> Plan:
    """What `extract` would send and cost. Under a triage it is the most that its teacher would."""
    store = connect(db)
    selection, limits = _select(store, dataset, ids, options, dry_run=True)
    found = survey(store, selection)
    limits = with_price(store, selection.reader, limits, found.to_ask)
    return plan(selection.reader, found.to_ask, found.examples, limits)


def read_texts(
    store: Store, extractor: StoredExtractor, texts: Sequence[str | None], **limits: Any
) -> list[Answer | None]:
    """Answers for masked texts that belong to no dataset. None where a text got none."""
    _require_reader(extractor)
    wanted = dict.fromkeys(filter(None, texts))
    answers = _answer(store, extractor, list(wanted), Limits.parse(**limits))
    return [answers.get(text_key(text)) if text else None for text in texts]


def _answer(
    store: Store, extractor: StoredExtractor, texts: list[str], limits: Limits
) -> dict[str, Answer]:
    if routing := extractor.definition.routing:
        from extractor.triage import needs_teacher

        student, teacher = extractor.readers
        first = _answer(store, student, texts, limits)
        kept = {key: answer for key, answer in first.items() if not needs_teacher(routing, answer)}
        return kept | _answer(store, teacher, [t for t in texts if text_key(t) not in kept], limits)
    if extractor.definition.kind == "student":
        return _ask_student(store, extractor, texts)
    answers = find_answers(store, extractor, map(text_key, texts))
    if not (missing := [text for text in texts if text_key(text) not in answers]):
        return answers
    limits = with_price(store, extractor, limits, len(missing))
    log.info(plan(extractor, len(missing), missing[:EXAMPLES], limits).summary())
    status = run_here(store, create_batch_of_texts(store, extractor, missing, limits))
    if status.state != State.DONE:
        raise RoadriskError(status.summary())
    if status.failed:
        log.warning(status.summary())
    return answers | find_answers(store, extractor, map(text_key, missing))


def _ask_student(store: Store, extractor: StoredExtractor, texts: list[str]) -> dict[str, Answer]:
    """Nothing is stored: a student reads a text faster than its answer can be looked up."""
    from extractor.students import open_student

    readings = zip(
        map(text_key, texts), open_student(store, extractor).read_texts(texts), strict=True
    )
    return {
        key: Answer(key, reading.values, reading.is_crash, reading.seen)
        for key, reading in readings
        if isinstance(reading, Reading)
    }


def _create(store: Store, name: str, ids: Ids, options: dict[str, Any], on_workers: bool) -> int:
    selection, limits = _select(store, name, ids, options, dry_run=False)
    if selection.extractor.readers:
        student = replace(selection, extractor=selection.extractor.readers[0])
        status = run_here(store, _queue(store, student, Limits(), on_workers=False))
        if status.state != State.DONE:  # Or the teacher would be paid for the student's share.
            raise RoadriskError(status.summary())
    return _queue(store, selection, limits, on_workers)


def _queue(store: Store, selection: Selection, limits: Limits, on_workers: bool) -> int:
    found = survey(store, selection)
    limits = with_price(store, selection.reader, limits, found.to_ask)
    log.info(plan(selection.reader, found.to_ask, found.examples, limits).summary())
    if found.withheld:
        log.warning(
            "%s narratives are in a language that masking does not cover, and are not read. "
            "To send them as they are, load the file again with --any-language.",
            f"{found.withheld:,}",
        )
    return create_batch(store, selection, found, limits, on_workers=on_workers)


def _select(
    store: Store, name: str, ids: Ids, options: dict[str, Any], dry_run: bool
) -> tuple[Selection, Limits]:
    given = _Options.parse(**{key: value for key, value in options.items() if value is not None})
    choice, limits = (
        {key: getattr(given, key) for key in part.model_fields} for part in (Choice, Limits)
    )
    dataset = get_dataset(store, name)
    dataset.require_text()
    extractor = (preview_extractor if dry_run else choose_extractor)(store, **choice)
    _require_reader(extractor)
    refresh_masking(store, dataset)
    ids = None if ids is None else [str(incident) for incident in ids]
    selection = Selection(get_dataset(store, name), extractor, ids, given.seed)
    return selection.sample(store, given.limit) if given.limit else selection, Limits(**limits)


def _require_reader(extractor: StoredExtractor) -> None:
    if any(each.definition.kind == "imported" for each in (extractor, *extractor.readers)):
        raise RoadriskError(
            f"The answers of {extractor.name} were imported, so it cannot read new text. "
            "Give --model, or make a reader from them with `roadrisk distill`."
        )
