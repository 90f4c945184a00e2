import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from modeling.methods.cascade import Cascade


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 5)), min_size=1, max_size=40))
def test_the_two_stages_multiply_out_to_each_classs_frequency(rows):
    places, grades = np.array(rows).T
    cascade = Cascade(DecisionTreeClassifier()).fit(places[:, None], grades)

    for place in set(places):
        expected = [np.mean(grades[places == place] == grade) for grade in sorted(set(grades))]
        assert cascade.predict_proba([[place]])[0] == pytest.approx(expected)


def test_the_grader_learns_from_the_injured_alone():
    grades = np.repeat([0, 1, 2, 3], [50, 6, 3, 1])

    cascade = Cascade(DecisionTreeClassifier()).fit(np.zeros((60, 1)), grades)

    assert cascade.gate_.predict_proba([[0]])[0] == pytest.approx([5 / 6, 1 / 6])
    assert cascade.grader_.predict_proba([[0]])[0] == pytest.approx([0.6, 0.3, 0.1])
