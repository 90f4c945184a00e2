"""Readers of narratives, LLM or distilled, and the runner that works through a batch."""
