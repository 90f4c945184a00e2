"""The HTTP server: a JSON API over the workflows, and a few pages."""

from roadrisk.server.app import create_app
from roadrisk.server.listening import serve

__all__ = ["create_app", "serve"]
