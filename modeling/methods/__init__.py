"""The published severity methods, as scikit-learn estimators that combine freely."""
