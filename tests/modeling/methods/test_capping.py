import numpy as np

from modeling.methods.capping import OutlierCapper


def test_only_values_beyond_the_fences_are_capped_at_the_outer_percentiles():
    # Quartiles 25 and 75 put the fences at -50 and 150.
    capper = OutlierCapper().fit(np.arange(101)[:, None])

    capped = capper.transform([[-51], [-50], [99], [150], [151]])

    assert capped.ravel().tolist() == [5, -50, 99, 150, 95]


def test_a_rare_flag_is_not_erased():
    flags = np.array([[0]] * 99 + [[1]])

    assert OutlierCapper().fit_transform(flags).sum() == 1
