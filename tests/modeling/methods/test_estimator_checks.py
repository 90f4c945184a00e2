import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks

from modeling.methods.answers import AnswerFeatures
from modeling.methods.blend import Blend
from modeling.methods.boruta import BorutaSelector
from modeling.methods.branch import Branch
from modeling.methods.capping import OutlierCapper
from modeling.methods.cascade import Cascade
from modeling.methods.chi_square import ChiSquareFilter
from modeling.methods.cost_sensitive import CostSensitive
from modeling.methods.features import Features
from modeling.methods.fuzzy_rules import FuzzyRuleNetwork
from modeling.methods.importance import SelectionFusion, TopImportance
from modeling.methods.memberships import BellMemberships
from modeling.methods.resampling import Balancer
from modeling.methods.search import TimedSearch
from modeling.methods.spatial import SpatialClusters
from modeling.methods.structured import StructuredFeatures
from modeling.methods.terms import CommonTerms
from tests.support.frames import LAYOUT, make_frame

TREE = DecisionTreeClassifier(max_depth=4, random_state=0)


def named(estimator):
    return type(estimator).__name__


@pytest.mark.parametrize(
    "estimator",
    [
        OutlierCapper(),
        SpatialClusters(eps=0.5, min_samples=3),
        TopImportance(count=2, trees=2),
        SelectionFusion(trees=2),
        ChiSquareFilter(),
        BorutaSelector(trees=2, rounds=2),
        BellMemberships(),
        FuzzyRuleNetwork(steps=30),
        CostSensitive(TREE, Balancer(), {0: 2}),
        Branch(TREE, selectors=[ChiSquareFilter()], fuzzy=BellMemberships()),
        Blend(TREE, TREE),
        Cascade(GaussianNB()),
        TimedSearch(TREE, {"max_depth": [3]}),
    ],
    ids=named,
)
def test_estimators_of_arrays_pass_scikit_learns_checks(estimator):
    estimator_checks.check_estimator(estimator, on_skip=None)


@pytest.mark.parametrize(
    "encoder",
    [
        StructuredFeatures(LAYOUT.structured, LAYOUT.coordinates),
        AnswerFeatures(LAYOUT.answers, "onehot"),
        CommonTerms(20),
        Features(LAYOUT),
    ],
    ids=named,
)
def test_encoders_of_frames_follow_the_same_conventions(encoder):
    estimator_checks.check_no_attributes_set_in_init(named(encoder), encoder)
    estimator_checks.check_get_params_invariance(named(encoder), encoder)
    estimator_checks.check_set_params(named(encoder), encoder)
    frame, _ = make_frame(60, answered=0.8)
    before = frame.copy()

    at_once = clone(encoder).fit_transform(frame)

    assert (clone(encoder).fit(frame).transform(frame[5:9]) == at_once[5:9]).all()
    pd.testing.assert_frame_equal(frame, before)
