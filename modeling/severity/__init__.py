"""The default severity model, its decision rule and its metrics."""
