"""Incident duration: the default model with its interval, and the text-mining study."""
