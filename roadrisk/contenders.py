"""The extractors in a comparison: which they are, what they are asked, and what they cost."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from extractor.recipes import RecipeSource, recipe_of
from extractor.students import open_student
from featurestore.datasets import Dataset
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor
from featurestore.latest import given_to_all, latest_failures, latest_texts
from featurestore.queue.batches import Limits, State
from featurestore.queue.figures import extractor_figures
from featurestore.store import Store
from featurestore.wording import counted
from modeling.comparison import Contender
from roadrisk.extraction import extract
from roadrisk.extractors import BUILTIN, choose_extractor, named

OWN_ADDRESS = "default"
_TIMED_TEXTS = 100
_PAGE = 2_000


@dataclass(frozen=True)
class Entrant:
    extractor: StoredExtractor
    reads_now: bool
    """A model that was asked for, or a student, which is free. Others give what they stored."""


@dataclass(frozen=True)
class Pool:
    """The incidents whose narratives are put to every extractor, in a random order."""

    ids: list[str]
    description: str


def enter(
    store: Store,
    names: Sequence[str],
    models: Sequence[str],
    api_base: Sequence[str],
    recipe: RecipeSource | None,
) -> list[Entrant]:
    entrants = []
    for name in names:
        extractor = named(store, name)
        entrants.append(Entrant(extractor, extractor.definition.kind == "student"))
    addresses = iter(_addresses([model for model in models if model != BUILTIN], api_base))
    rivals = [entrant.extractor for entrant in entrants]
    for model in models:
        address = None if model == BUILTIN else next(addresses)
        asked = recipe or ("risk" if model == BUILTIN else _recipe_to_match(rivals))
        chosen = choose_extractor(store, model=model, api_base=address, recipe=asked)
        entrants.append(Entrant(chosen, reads_now=True))
    if not entrants:
        raise RoadriskError("Name the extractors to compare, or give --model for each.")
    return list({entrant.extractor.id: entrant for entrant in entrants}.values())


def _recipe_to_match(rivals: Sequence[StoredExtractor]) -> RecipeSource:
    """Answers to other questions would be paid for, and could not be compared.

    A recipe that keeps outcomes sends a provider more, so it is used only when asked for.
    """
    recipes = (recipe_of(rival.definition) for rival in rivals)
    return next((recipe for recipe in recipes if not recipe.keeps_outcomes), "risk")


def _addresses(llms: list[str], given: Sequence[str]) -> list[str | None]:
    """One address never serves two providers, or one of them would get the other's key."""
    if len(given) <= 1 and (not given or len({llm.partition("/")[0] for llm in llms}) == 1):
        given = [given[0] if given else OWN_ADDRESS] * len(llms)
    if len(given) != len(llms):
        raise RoadriskError(
            f"Give --api-base once for each of the {len(llms)} LLMs, in their order. "
            f"The word {OWN_ADDRESS} stands for a provider's own address."
        )
    return [None if address == OWN_ADDRESS else address for address in given]


def draw(
    store: Store,
    dataset: Dataset,
    entrants: Sequence[Entrant],
    size: int | None,
    most: int | None,
    seed: int,
) -> Pool:
    """The latest narratives that the stored extractors have tried: `size`, or all up to `most`.

    A sample depends only on the texts and the seed, and a larger one contains it.
    """
    stored = [entrant.extractor for entrant in entrants if not entrant.reads_now]
    ids = given_to_all(store, dataset, stored, seed)
    names = " and ".join(extractor.name for extractor in stored)
    whose = f"in {dataset.name}" + (f" that {names} had been given" if stored else "")
    if not ids:
        raise RoadriskError(
            f"There are no narratives {whose}. Run `roadrisk extract {dataset.name} --limit 200` "
            "with each extractor, which gives them all the same ones."
        )
    among = f"{counted(len(ids), 'narrative')} {whose}"
    if size is None and (most is None or len(ids) <= most):
        return Pool(ids, f"The {among}.")

    readers = [each for e in entrants for each in (e.extractor, *e.extractor.readers)]
    students = [open_student(store, each) for each in readers if each.definition.kind == "student"]
    sample: dict[str, str] = {}
    unseen = ""
    for incident, text in _texts(store, dataset, ids):
        if any(student.fingerprints.match(text) for student in students):
            unseen = ", passing over those that a student learned from"
        else:
            sample.setdefault(text, incident)
        if len(sample) == (size or most):
            break
    return Pool([*sample.values()], f"A sample of {len(sample):,} of the {among}{unseen}.")


def _texts(store: Store, dataset: Dataset, ids: list[str]) -> Iterator[tuple[str, str]]:
    for start in range(0, len(ids), _PAGE):
        texts = latest_texts(store, dataset, page := ids[start : start + _PAGE])
        yield from ((incident, texts[incident]) for incident in page if incident in texts)


def ask(
    store: Store, dataset: Dataset, entrants: Sequence[Entrant], pool: Pool, limits: Limits
) -> list[str]:
    """Have the pool read, within one budget for all. Gives the cause of each pause."""
    options, pauses = limits.model_dump(), []
    for entrant in entrants:
        if entrant.reads_now:
            name = entrant.extractor.name
            status = extract(dataset.name, db=store, extractor=name, ids=pool.ids, **options)
            if status.state != State.DONE:
                pauses.append(status.summary())
            if limits.max_cost is not None:
                options["max_cost"] = max(0.0, options["max_cost"] - status.usage.spent)
    return pauses


def describe(
    store: Store, dataset: Dataset, extractor: StoredExtractor, pool: Pool, answers: pd.DataFrame
) -> Contender:
    missing = pd.Index(pool.ids).difference(answers.index).tolist()
    causes = latest_failures(store, dataset, extractor, missing)
    failures = Counter(causes.get(incident, "unanswered") for incident in missing)
    cost, latency = _expense(store, extractor, answers)
    definition = extractor.definition
    return Contender(
        name=extractor.name,
        kind=definition.kind,
        model=definition.settings.get("model"),
        version=definition.version,
        fields=definition.fields,
        asked=len(pool.ids),
        failures=dict(failures.most_common()),
        cost_per_thousand=cost,
        latency=latency,
    )


def _expense(
    store: Store, extractor: StoredExtractor, answers: pd.DataFrame
) -> tuple[float | None, float | None]:
    """Dollars for a thousand answers, and seconds for one, over all that the version has read."""
    if answers.empty or extractor.definition.kind == "imported":
        return None, None
    if extractor.definition.kind == "student":
        student, texts = open_student(store, extractor), answers["text"].head(_TIMED_TEXTS)
        start = time.perf_counter()
        for text in texts:
            student.read_text(text)
        return 0.0, (time.perf_counter() - start) / len(texts)
    if extractor.readers:
        teacher = extractor.readers[1]
        share = float((answers["answered_by"] == teacher.name).mean())
        cost, latency = _expense(store, teacher, answers) if share else (0.0, None)
        return cost and cost * share, latency and latency * share
    [figures] = extractor_figures(store, extractor.id)
    cost = 1000 * figures.usage.spent / figures.answers if figures.priced else None
    return cost, figures.usage.latency
