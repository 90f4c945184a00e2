import numpy as np
import pytest

from modeling.methods import importance
from modeling.methods.boruta import BorutaSelector
from modeling.methods.chi_square import ChiSquareFilter
from modeling.methods.importance import SelectionFusion, TopImportance

X = np.random.default_rng(0).normal(size=(400, 6))
Y = (X[:, 1] + X[:, 4] > 0).astype(int)


@pytest.mark.parametrize(
    "selector",
    [
        TopImportance(count=2, trees=20),
        ChiSquareFilter(alpha=0.001),
        BorutaSelector(trees=10, rounds=10, max_rows=300),
    ],
    ids=type,
)
def test_the_columns_that_decide_the_class_are_kept_and_noise_is_not(selector):
    assert selector.fit(X, Y).get_support(indices=True).tolist() == [1, 4]


def test_chi_square_finds_a_category_whose_codes_average_alike_in_each_class():
    # Counts of 20, 0, 20 against 0, 40, 0 give a statistic of 80 on two degrees of freedom.
    codes = np.repeat([0, 1, 1, 2], 20)

    found = ChiSquareFilter().fit(codes[:, None], codes == 1)

    assert np.log(found.pvalues_[0]) == pytest.approx(-40)


def test_when_nothing_passes_every_column_stays():
    assert ChiSquareFilter(alpha=1e-9).fit(X[:, [0, 2]], Y).get_support().all()


def test_selection_fusion_adds_a_weaker_column_only_if_it_is_new(monkeypatch):
    # Strong; weaker but its mirror; weaker and new; a twin of that one; too weak.
    columns = np.column_stack([X[:, 0], -X[:, 0], X[:, 1], 2 * X[:, 1], X[:, 2]])
    shares = np.array([0.5, 0.17, 0.16, 0.15, 0.02])
    monkeypatch.setattr(importance, "forest_importance", lambda *arguments: shares)

    assert SelectionFusion().fit(columns, Y).get_support(indices=True).tolist() == [0, 2]
