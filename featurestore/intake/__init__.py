"""Reads a user's file or DataFrame as reports, the same whichever way it was saved."""

from featurestore.intake.formats import Readable, read_table
from featurestore.intake.intake import Chunk, Intake, Rejected, open_intake
from featurestore.intake.numbers import NUMBER
from featurestore.intake.settling import find_column
from featurestore.intake.source import Rejection

__all__ = [
    "NUMBER",
    "Chunk",
    "Intake",
    "Readable",
    "Rejected",
    "Rejection",
    "find_column",
    "open_intake",
    "read_table",
]
