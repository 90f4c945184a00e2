import numpy as np
import pandas as pd

from featurestore.fields import Field, Kind
from modeling.methods.answers import AnswerFeatures


def test_lists_become_flags_and_counts_and_no_answer_becomes_the_typical_one():
    fields = (
        Field("risk", Kind.SCORE, low=0, high=5),
        Field("factors", Kind.CHOICES, ("speeding", "ice")),
        Field("keywords", Kind.QUOTES),
    )
    frame = pd.DataFrame(
        {
            "risk": [0, 1, 4, np.nan],
            "factors": [[], ["ice"], ["ice", "speeding"], None],
            "keywords": [["a", "b"], [], ["c", "d"], None],
        }
    )
    encoder = AnswerFeatures(fields)

    assert encoder.fit_transform(frame).tolist() == [
        [0, 0, 0, 0, 1],
        [0.25, 0, 1, 0.5, 0],
        [1, 1, 1, 1, 1],
        [0.25, 0, 1, 0.5, 1],
    ]
    assert encoder.origins_ == ["risk", "factors", "factors", "factors", "keywords"]
