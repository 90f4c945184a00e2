import numpy as np
import pandas as pd

from modeling.predictor import Explanation
from modeling.reasons import reasons


def test_the_main_inputs_are_named_with_their_values_strongest_first():
    frame = pd.DataFrame(
        {
            "speed": [110.0, np.nan, 50.0],
            "road": ["urban", None, "rural"],
            "factors": [["ice", "fog"], [], None],
        }
    )
    why = Explanation(
        ["speed", "road", "factors", "text"],
        np.array([[0.9, -0.2, 0.3, 0.5], [-0.4, 0.01, -0.5, 0], [0, 0, 0, 0]]),
        [["rolled", "tree"], [], []],
    )

    assert reasons(frame, why, ("lowers", "raises")) == [
        'speed 110 raises; the narrative ("rolled", "tree") raises; factors ice, fog raises',
        "factors none lowers; speed unknown lowers",
        "",
    ]
