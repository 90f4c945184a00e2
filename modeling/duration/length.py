"""The length of a narrative, which the duration study found to be one of its best inputs."""

import numpy as np
import pandas as pd

from modeling.arrays import Floats
from modeling.encoding import objects


def text_lengths(frame: pd.DataFrame) -> Floats:
    """The letters and digits in each masked text, or NaN without one.

    Spaces and punctuation do not count, since they could betray where masking cut something.
    """
    lengths = [
        sum(map(str.isalnum, text)) if isinstance(text, str) else np.nan
        for text in objects(frame, "text")
    ]
    return np.array(lengths, dtype=float)
