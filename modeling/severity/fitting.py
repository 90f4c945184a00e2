"""A severity model: any classifier's probabilities, and a rule that picks a class from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from featurestore.fields import Layout
from modeling.arrays import Floats, Ints
from modeling.predictor import Explanation, Outputs
from modeling.settings import Settings
from modeling.severity.decision import Rule, choose_rule, cost_rule
from modeling.splits import inner_folds

VALIDATION_FOLDS = 3


@dataclass(frozen=True)
class SeverityModel:
    classes: tuple[str, ...]
    classifier: Any
    rule: Rule

    def outputs(self, frame: pd.DataFrame) -> Outputs:
        probabilities = _probabilities(self.classifier, frame, len(self.classes))
        predicted = np.array(self.classes, dtype=object)[self.rule.decide(probabilities)]
        names = [f"p_{name}" for name in self.classes]
        return {"predicted": predicted, **dict(zip(names, probabilities.T, strict=True))}

    def explain(self, frame: pd.DataFrame) -> Explanation:
        explanation: Explanation = self.classifier.explain(frame)
        return explanation

    def rivals(self, frame: pd.DataFrame) -> dict[str, Outputs]:
        return {}


def fit_severity(
    frame: pd.DataFrame, codes: Ints, layout: Layout, settings: Settings
) -> SeverityModel:
    from modeling.methods.pipelines import build_classifier

    size = len(layout.classes)
    classifier = build_classifier(layout, settings)
    if settings.costs:
        rule = cost_rule(settings.costs, layout.classes)
    elif settings.recall:
        rule = choose_rule(
            _validate(classifier, frame, codes, size, settings.seed), codes, settings
        )
    else:
        rule = Rule(np.ones(size))
    return SeverityModel(layout.classes, classifier.fit(frame, codes), rule)


def _probabilities(classifier: Any, frame: pd.DataFrame, size: int) -> Floats:
    """A column for every class, including one that the classifier never met."""
    probabilities = np.zeros((len(frame), size))
    probabilities[:, classifier.classes_] = classifier.predict_proba(frame)
    return probabilities


def _validate(classifier: Any, frame: pd.DataFrame, codes: Ints, size: int, seed: int) -> Floats:
    probabilities = np.empty((len(frame), size))
    for fold in inner_folds(frame, codes, VALIDATION_FOLDS, seed):
        fitted = clone(classifier).fit(frame.iloc[fold.train], codes[fold.train])
        probabilities[fold.test] = _probabilities(fitted, frame.iloc[fold.test], size)
    return probabilities
