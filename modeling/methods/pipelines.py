"""Putting the published pieces together as the options of `train` ask."""

import logging
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from featurestore.errors import RoadriskError
from featurestore.fields import Layout
from modeling.arrays import Floats, Ints
from modeling.methods.blend import Blend
from modeling.methods.boruta import BorutaSelector
from modeling.methods.branch import Branch
from modeling.methods.cascade import Cascade
from modeling.methods.chi_square import ChiSquareFilter
from modeling.methods.classifier import Classifier
from modeling.methods.contributions import contributions
from modeling.methods.cost_sensitive import CostSensitive
from modeling.methods.features import Features
from modeling.methods.fuzzy_rules import FuzzyRuleNetwork
from modeling.methods.importance import SelectionFusion, TopImportance
from modeling.methods.learners import SEARCH_SPACES, make_learner
from modeling.methods.memberships import BellMemberships
from modeling.methods.options import Learner
from modeling.methods.resampling import Balancer
from modeling.methods.search import TimedSearch
from modeling.predictor import Explanation
from modeling.settings import Settings
from modeling.splits import clusters

# The study's 500 trees and 100 rounds take hours on 100,000 rows. With small leaves, shuffled
# coordinates would outrank every real category.
BORUTA = BorutaSelector(trees=50, rounds=20, min_leaf=0.02, max_rows=20_000)
SELECTORS = {"importance": TopImportance(), "chi2": ChiSquareFilter(), "boruta": BORUTA}

log = logging.getLogger(__name__)


class PublishedPipeline(Classifier):
    """From a frame to probabilities: `features`, then a `branch` or a blend of two.

    A blend sets the first source, normally the structured fields, against all the others.
    """

    def __init__(
        self, features: Features, branch: Branch, blend: bool = False, random_state: int = 42
    ) -> None:
        self.features = features
        self.branch = branch
        self.blend = blend
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: Ints) -> Self:
        self.features_ = clone(self.features)
        matrix = self.features_.fit_transform(X)
        model = clone(self.branch).set_params(numeric=self.features_.numeric_)
        first = self.features_.sources_ == 0
        if self.blend and first.all():
            log.info("There is one source of inputs, so there is nothing to blend it with.")
        elif self.blend:
            sides = [clone(model).set_params(columns=side) for side in (first, ~first)]
            model = Blend(sides[0], sides[1], self.random_state)
        self.model_ = model.fit(matrix, y, groups=clusters(X))
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        return np.asarray(self.model_.predict_proba(self.features_.transform(X)))

    def explain(self, X: pd.DataFrame) -> Explanation:
        """Contributions to the expected grade, which runs from 0 (lowest class) to 1 (highest)."""
        features, grades = self.features_, np.linspace(0, 1, len(self.classes_))
        return contributions(
            lambda rows: self.model_.predict_proba(rows) @ grades,
            features.transform(X),
            features.typical_,
            features.origins_,
        )


def build_classifier(layout: Layout, settings: Settings) -> Classifier:
    """An unfitted classifier of frames. Its labels are places in `layout.classes`."""
    seed = settings.seed
    features = Features(
        layout,
        settings.published_sources,
        settings.encoding or "label",
        settings.embedding_model or "",
        settings.dictionary,
    )
    selectors = [_seeded(SELECTORS[name], seed) for name in settings.selector]
    if settings.fusion == "select":
        selectors.append(SelectionFusion(random_state=seed))
    fuzzy = make_pipeline(BellMemberships(), FuzzyRuleNetwork(random_state=seed))
    branch = Branch(
        _learner(layout.classes, settings),
        selectors=selectors,
        fuzzy=fuzzy if settings.fuzzy else None,
    )
    pipeline = PublishedPipeline(features, branch, settings.fusion == "blend", seed)
    return Cascade(pipeline) if settings.framing == "cascade" else pipeline


def _learner(classes: Sequence[str], settings: Settings) -> Classifier:
    weights, seed = settings.class_weights, settings.seed
    if weights and len(weights) != len(classes):
        raise RoadriskError(
            f"--class-weights has {len(weights)} values. Give one for each of these "
            f"{len(classes)} classes, in order: {', '.join(classes)}."
        )
    name: Learner = settings.learner or "xgboost"
    learner = CostSensitive(
        make_learner(name, seed),
        Balancer(settings.resampler, random_state=seed) if settings.resampler else None,
        dict(enumerate(weights)),
        settings.early_stopping,
        seed,
    )
    if not settings.search:
        return learner
    space = {f"learner__{setting}": values for setting, values in SEARCH_SPACES[name].items()}
    return TimedSearch(learner, space, settings.search, random_state=seed)


def _seeded(selector: Any, seed: int) -> Any:
    seeds = {"random_state": seed} if "random_state" in selector.get_params() else {}
    return clone(selector).set_params(**seeds)
