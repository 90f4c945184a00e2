"""The extractors in a comparison: which they are, what they are asked, and what they cost."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from extractor.recipes import RecipeSource, recipe_of
from extractor.students import open_student
from featurestore.answers import read_answers
from featurestore.datasets import Dataset
from featurestore.errors import RoadriskError
from featurestore.extractors import StoredExtractor
from featurestore.keys import text_key
from featurestore.latest import latest_failures, latest_texts
from featurestore.queue.batches import Limits, State
from featurestore.queue.figures import extractor_figures
from featurestore.store import Store
from featurestore.wording import counted
from modeling.comparison import Answers, Contender
from roadrisk.extraction import extract
from roadrisk.extractors import BUILTIN, choose_extractor

OWN_ADDRESS = "default"
_TIMED_TEXTS = 100


@dataclass(frozen=True)
class Entrant:
    extractor: StoredExtractor
    reads_now: bool
    """A model that was asked for, or a student, which is free. Others give what they stored."""


@dataclass(frozen=True)
class Pool:
    """The narratives put to every extractor, by incident id."""

    texts: dict[str, str]
    description: str


def named(store: Store, name: str) -> StoredExtractor:
    """A stored extractor. builtin needs no earlier command."""
    return choose_extractor(store, **{"model" if name == BUILTIN else "extractor": name})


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
    store: Store, dataset: Dataset, entrants: Sequence[Entrant], size: int | None, seed: int
) -> Pool:
    """The latest narratives that the stored extractors have tried, or a sample of those.

    A sample depends only on the texts and the seed, and a larger one contains it.
    """
    texts = latest_texts(store, dataset)
    stored = [entrant.extractor for entrant in entrants if not entrant.reads_now]
    for extractor in stored:
        tried = {*answers_of(store, dataset, extractor).frame.index}
        tried.update(latest_failures(store, dataset, extractor))
        texts = {incident: text for incident, text in texts.items() if incident in tried}
    names = " and ".join(extractor.name for extractor in stored)
    whose = f"in {dataset.name}" + (f" that {names} had been given" if stored else "")
    if not texts:
        raise RoadriskError(
            f"There are no narratives {whose}. Run `roadrisk extract {dataset.name} --limit 200` "
            "with each extractor, which gives them all the same ones."
        )
    if size is None:
        return Pool(texts, f"The {counted(len(texts), 'narrative')} {whose}.")

    readers = [each for e in entrants for each in (e.extractor, *e.extractor.readers)]
    students = [open_student(store, each) for each in readers if each.definition.kind == "student"]
    incidents = {text: incident for incident, text in texts.items()}
    sample: dict[str, str] = {}
    unseen = ""
    for text in sorted(incidents, key=lambda text: text_key(f"{seed} {text}")):
        if len(sample) == size:
            break
        if any(student.fingerprints.match(text) for student in students):
            unseen = ", passing over those that a student learned from"
        else:
            sample[incidents[text]] = text
    among = counted(len(texts), "narrative")
    return Pool(sample, f"A sample of {len(sample):,} of the {among} {whose}{unseen}.")


def ask(
    store: Store, dataset: Dataset, entrants: Sequence[Entrant], pool: Pool, limits: Limits
) -> list[str]:
    """Have the pool read, within one budget for all. Gives the cause of each pause."""
    options, pauses = limits.model_dump(), []
    for entrant in entrants:
        if entrant.reads_now:
            name = entrant.extractor.name
            status = extract(dataset.name, db=store, extractor=name, ids=pool.texts, **options)
            if status.state != State.DONE:
                pauses.append(status.summary())
            if limits.max_cost is not None:
                options["max_cost"] = max(0.0, options["max_cost"] - status.usage.spent)
    return pauses


def answers_of(
    store: Store, dataset: Dataset, extractor: StoredExtractor, among: Collection[str] | None = None
) -> Answers:
    rows = read_answers(store, extractor, dataset)
    rows = rows[rows["latest"].astype(bool)].set_index("incident_id")
    if among is not None:
        rows = rows[rows.index.isin(list(among))]
    return Answers(extractor.name, extractor.definition.fields, rows)


def describe(
    store: Store, dataset: Dataset, extractor: StoredExtractor, pool: Pool, answers: pd.DataFrame
) -> Contender:
    causes, answered = latest_failures(store, dataset, extractor), set(answers.index)
    missing = (incident for incident in pool.texts if incident not in answered)
    failures = Counter(causes.get(incident, "unanswered") for incident in missing)
    cost, latency = _expense(store, extractor, answers)
    definition = extractor.definition
    return Contender(
        name=extractor.name,
        kind=definition.kind,
        model=definition.settings.get("model"),
        version=definition.version,
        fields=definition.fields,
        asked=len(pool.texts),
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
