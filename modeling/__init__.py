"""scikit-learn estimators over DataFrames, their evaluation and their reports."""
