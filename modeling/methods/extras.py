"""The libraries that the default install leaves out."""

from importlib.util import find_spec

from featurestore.errors import RoadriskError

_MODULES = {"catboost": ("catboost",), "embeddings": ("torch", "transformers")}


def require_extra(extra: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise RoadriskError(
            f"The {extra} extra is not installed. Run: pip install 'roadrisk[{extra}]'"
        )
