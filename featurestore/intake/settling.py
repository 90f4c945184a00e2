"""Settles a file's roles from what the user gave, what the dataset remembers and proposals."""

import difflib
import itertools
import logging
import shlex
from collections.abc import Sequence
from typing import Any

from featurestore.errors import RoadriskError
from featurestore.fields import CLOCK_FIELDS, Field
from featurestore.intake.proposals import propose, propose_classes
from featurestore.intake.source import Source
from featurestore.options import flag
from featurestore.roles import (
    MANY_COLUMNS,
    OUTCOMES,
    SINGLE_COLUMN,
    Roles,
    column_key,
    name_words,
)

log = logging.getLogger(__name__)

_DERIVED = set(map(column_key, CLOCK_FIELDS))
_NEEDED = ("id", "text", "time", "reported", "revision")
# Not `reported` or `revision`: they change when a report counts as known, which is for the user.
_ALL_PROPOSED = ("id", "time", "label", "duration", "text", "lat", "lon")


def find_column(name: str, columns: Sequence[str], role: str, where: str) -> str:
    """The header that a user's name for a column stands for."""
    headers = {column_key(column): column for column in columns}
    if header := headers.get(column_key(name)):
        return header
    close = difflib.get_close_matches(column_key(name), headers, n=1)
    hint = f"Did you mean {headers[close[0]]}? " if close else ""
    raise RoadriskError(
        f"{where} has no column {name} for {flag(role)}. {hint}"
        f"Its columns are: {', '.join(columns)}."
    )


def settle_for_loading(
    source: Source, given: Roles, remembered: Roles | None, known: Sequence[Field]
) -> Roles:
    _check_given(source, given, remembered, known)
    roles = _spelt_as_in(source, given.over(remembered))
    for role in _NEEDED:
        for name in roles.columns(role):
            find_column(name, source.columns, role, source.name)
    if remembered:
        _check_identity(source, roles, remembered)
        roles = _with_former_outcomes_ignored(roles, remembered)
    # An outcome that first comes with a later file must not pass for a field.
    wanted = ("label", "duration") if remembered else _ALL_PROPOSED
    stored = {column_key(field.name) for field in known}
    proposed = propose(source, roles, wanted)
    roles = roles.model_copy(update=proposed)
    if roles.label in source.columns and not roles.classes and len(source.head):
        proposed["classes"] = propose_classes(source, roles.label, roles)
    if given.categories != () and (codes := _new_codes(source, roles, stored)):
        proposed["categories"] = (*roles.columns("categories"), *codes)
    if proposed:
        log.info("Proposed from %s: %s", source.name, _as_flags(proposed))
    roles = roles.model_copy(update=proposed)
    _check_together(source, roles, given)
    return roles


def settle_for_scoring(
    source: Source, given: Roles, remembered: Roles | None, known: Sequence[Field]
) -> Roles:
    """Only the roles whose columns are there, and no outcome."""
    _check_given(source, given, remembered, known)
    roles = _spelt_as_in(source, given.over(remembered))
    if roles.text and not source.is_record:
        find_column(roles.text, source.columns, "text", source.name)
    absent = [
        role for role in (*_NEEDED, "group") if not set(roles.columns(role)) <= set(source.columns)
    ]
    # A date whose time of day has a column of its own still gives the weekday without it.
    time = tuple(itertools.takewhile(source.columns.__contains__, roles.columns("time")))
    return roles.model_copy(update={**dict.fromkeys([*absent, *OUTCOMES]), "time": time})


def _check_given(
    source: Source, given: Roles, remembered: Roles | None, known: Sequence[Field]
) -> None:
    """Each name must be a column of this file, or else one that the dataset has met before."""
    met = {column_key(field.name) for field in known}
    met.update(remembered.column_keys(*OUTCOMES) if remembered else ())
    for role in SINGLE_COLUMN + MANY_COLUMNS:
        for name in given.columns(role):
            derived = role in ("features", "ignore") and column_key(name) in _DERIVED
            if role in _NEEDED or not (derived or column_key(name) in met):
                find_column(name, source.columns, role, source.name)
    for column, _ in given.missing_codes():
        if column and column_key(column) not in met:
            find_column(column, source.columns, "missing", source.name)


def _spelt_as_in(source: Source, roles: Roles) -> Roles:
    headers = {column_key(column): column for column in source.columns}
    spelt: dict[str, Any] = {}
    for role in SINGLE_COLUMN + MANY_COLUMNS:
        if names := [headers.get(column_key(name), name) for name in roles.columns(role)]:
            spelt[role] = tuple(dict.fromkeys(names)) if role in MANY_COLUMNS else names[0]
    return roles.model_copy(update=spelt)


def _check_identity(source: Source, roles: Roles, remembered: Roles) -> None:
    """Other ids would make a second incident of each one that is stored."""
    same = roles.column_keys("id") == remembered.column_keys("id")
    same &= bool(roles.each_row) == bool(remembered.each_row)
    if remembered.each_row:
        same &= roles.missing == remembered.missing
    elif not remembered.id:
        headers = set(map(column_key, source.columns))
        for role in ("time", "text"):
            before, now = remembered.column_keys(role), roles.column_keys(role)
            renamed = len(before) == len(now) and headers.isdisjoint(before)
            same &= before == now or renamed
    if not same:
        hashed = "whole rows less --missing codes" if remembered.each_row else "time and text"
        basis = ", ".join(remembered.id or ()) or hashed
        raise RoadriskError(
            f"This dataset tells incidents apart by {basis}, and that cannot change. "
            "Leave those options out, or load the file into a new --dataset."
        )


def _with_former_outcomes_ignored(roles: Roles, remembered: Roles) -> Roles:
    """A column that was the label stays an outcome when another takes its place."""
    current = roles.column_keys(*OUTCOMES, "ignore")
    former = [c for r in OUTCOMES for c in remembered.columns(r) if column_key(c) not in current]
    return roles.model_copy(
        update={"ignore": (*roles.columns("ignore"), *former)} if former else {}
    )


def _new_codes(source: Source, roles: Roles, stored: set[str]) -> list[str]:
    taken = {
        c for role in (*_NEEDED, *OUTCOMES, "group", "categories") for c in roles.columns(role)
    }
    return [
        column
        for column in source.columns
        if name_words(column)[-1:] in (["code"], ["cd"])
        and column not in taken
        and (roles.features is None or column in roles.features)
        and column_key(column) not in stored
    ]


def _check_together(source: Source, roles: Roles, given: Roles) -> None:
    if roles.id and roles.each_row:
        raise RoadriskError("--each-row is for files with no id. Pass it or --id, not both.")
    if roles.end and not roles.time:
        raise RoadriskError("--end gives a duration only with a start. Pass --time too.")
    if bool(roles.lat) != bool(roles.lon):
        raise RoadriskError("Pass --lat and --lon together.")
    if (given.classes or given.merge or given.unlabelled) and not roles.label:
        raise RoadriskError(
            f"Which column of {source.name} holds the classes? Pass --label with one of: "
            f"{', '.join(source.columns)}."
        )
    for outcome in OUTCOMES:
        for role in ("text", "id", "features", "lat", "lon"):
            if shared := set(roles.outcome_columns(outcome)) & set(roles.columns(role)):
                raise RoadriskError(
                    f"{min(shared)} is an outcome ({flag(outcome)}), so a model may not see it. "
                    f"Take it out of {flag(role)}."
                )
    if shared := set(roles.columns("features")) & set(roles.columns("ignore")):
        raise RoadriskError(
            f"{min(shared)} is in both --features and --ignore. Take it out of one."
        )


def _as_flags(roles: dict[str, Any]) -> str:
    values = {role: v if isinstance(v, str) else ",".join(v) for role, v in roles.items()}
    return " ".join(f"{flag(role)} {shlex.quote(value)}" for role, value in values.items())
