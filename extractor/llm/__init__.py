"""Reading narratives with any model that LiteLLM can reach.

`definition`, `prompt`, `replies` and `tokens` do not import LiteLLM, which takes seconds.
"""
