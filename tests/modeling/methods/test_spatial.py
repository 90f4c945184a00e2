import tracemalloc

import numpy as np
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score

from modeling.methods.spatial import NOISE, SpatialClusters

RANDOM = np.random.default_rng(0)
TOWNS = np.vstack([RANDOM.normal(centre, 0.005, (60, 2)) for centre in ([51, 0], [52, -1])])


def test_clusters_match_plain_dbscan():
    points = np.vstack([TOWNS, np.random.default_rng(1).uniform(53, 60, (40, 2))])

    found = SpatialClusters().fit_transform(points)[:, 0]

    assert adjusted_rand_score(found, DBSCAN(0.02, min_samples=10).fit_predict(points)) == 1


def test_a_new_point_joins_the_cluster_beside_it_or_is_noise():
    clusters = SpatialClusters().fit(TOWNS)
    first, second = clusters.transform(TOWNS[[0, -1]])[:, 0]

    found = clusters.transform([[51.01, 0], [52, -1.01], [51.5, 0], [np.nan, 0]])

    assert found[:, 0].tolist() == [first, second, NOISE, NOISE]
    assert len({first, second, NOISE}) == 3


def test_repeats_of_one_place_count_towards_a_cluster():
    points = [[1, 1]] * 10 + [[2, 2]] * 9

    assert SpatialClusters().fit(points).transform([[1, 1], [2, 2]])[:, 0].tolist() == [0, NOISE]


def test_without_any_coordinates_everything_is_noise():
    clusters = SpatialClusters().fit([[np.nan, np.nan]])

    assert clusters.transform([[1, 1]]).tolist() == [[NOISE]]


def test_memory_stays_small_in_a_dense_city():
    # Plain DBSCAN would hold more than a billion neighbours here.
    points = np.random.default_rng(2).normal(0, 0.01, (50_000, 2))
    tracemalloc.start()
    SpatialClusters().fit(points)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert peak < 20e6


def test_clusters_are_numbered_from_the_largest_down():
    places = np.array([[1, 1], [2, 2], [3, 3]])

    clusters = SpatialClusters().fit(places.repeat([11, 30, 20], axis=0))

    assert clusters.transform(places)[:, 0].tolist() == [2, 0, 1]
