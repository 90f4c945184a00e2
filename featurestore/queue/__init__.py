"""The record of extraction: what is pending, leased or failed, and what it has cost."""

from typing import TypeAlias

from sqlalchemy import Connection

Transaction: TypeAlias = Connection
"""What `Store.write` yields, for callers that put several of these functions in one."""
