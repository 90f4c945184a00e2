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
from modeling.severity.decision import Rule, best_macro_f1, least_cost, likeliest, with_recall
from modeling.severity.stack import SeverityStack
from modeling.splits import thinned_folds

VALIDATION_FOLDS = 3


@dataclass(frozen=True)
class SeverityModel:
    classes: tuple[str, ...]
    classifier: Any
    rule: Rule

    def outputs(self, frame: pd.DataFrame) -> Outputs:
        return self._outputs(self.classifier.predict_proba(frame), self.rule)

    def explain(self, frame: pd.DataFrame) -> Explanation:
        explanation: Explanation = self.classifier.explain(frame)
        return explanation

    def rivals(self, frame: pd.DataFrame) -> dict[str, Outputs]:
        return {}

    def _outputs(self, known: Floats, rule: Rule) -> Outputs:
        probabilities = _widen(known, self.classifier.classes_, len(self.classes))
        predicted = np.array(self.classes, dtype=object)[rule.decide(probabilities)]
        names = [f"p_{name}" for name in self.classes]
        return {"predicted": predicted, **dict(zip(names, probabilities.T, strict=True))}


@dataclass(frozen=True)
class StackModel(SeverityModel):
    """The default model, which also knows what each of its sources would say alone."""

    rival_rules: dict[str, Rule]

    @property
    def notes_(self) -> tuple[str, ...]:
        return tuple(self.classifier.notes_)

    def explain(self, frame: pd.DataFrame) -> Explanation:
        known, why = self.classifier.predict_explain(frame)
        return Explanation(why.names, why.values, why.words, self._outputs(known, self.rule))

    def shap_values(self, frame: pd.DataFrame) -> Explanation:
        why: Explanation = self.classifier.predict_explain(frame, exact=True)[1]
        return why

    def rivals(self, frame: pd.DataFrame) -> dict[str, Outputs]:
        return {
            name: self._outputs(known, self.rival_rules[name])
            for name, known in self.classifier.rivals(frame).items()
        }


def fit_severity(
    frame: pd.DataFrame, codes: Ints, layout: Layout, settings: Settings
) -> SeverityModel:
    """`codes` are places in `layout.classes`."""
    classes, stack = layout.classes, SeverityStack(layout, settings.dictionary, settings.seed)
    if not settings.is_published and settings.framing != "cascade":
        own, rivals = stack.fit_validate(frame, codes)

        def rule_for(known: Floats) -> Rule:
            return _rule(_widen(known, stack.classes_, len(classes)), codes, classes, settings)

        rival_rules = {name: rule_for(known) for name, known in rivals.items()}
        return StackModel(classes, stack, rule_for(own), rival_rules)

    # These take a second to import, which the default model need not wait for.
    from modeling.methods.cascade import Cascade
    from modeling.methods.pipelines import build_classifier

    classifier = build_classifier(layout, settings) if settings.is_published else Cascade(stack)
    validated = np.empty((len(frame), len(classes)))
    if settings.recall or not (settings.costs or settings.is_published):
        for fold in thinned_folds(frame, codes, VALIDATION_FOLDS, settings.seed):
            fitted = clone(classifier).fit(frame.iloc[fold.train], codes[fold.train])
            known = fitted.predict_proba(frame.iloc[fold.test])
            validated[fold.test] = _widen(known, fitted.classes_, len(classes))
    rule = _rule(validated, codes, classes, settings)
    return SeverityModel(classes, classifier.fit(frame, codes), rule)


def _rule(validated: Floats, codes: Ints, classes: tuple[str, ...], settings: Settings) -> Rule:
    """The studies predict the likeliest class, and their probabilities are not calibrated."""
    if settings.costs:
        return least_cost(settings.costs, classes)
    rule = likeliest(len(classes)) if settings.is_published else best_macro_f1(validated)
    return with_recall(rule, settings.recall, validated, codes) if settings.recall else rule


def _widen(known: Floats, met: Ints, size: int) -> Floats:
    """A column for every class, including any that the classifier never met."""
    probabilities = np.zeros((len(known), size))
    probabilities[:, met] = known
    return probabilities
