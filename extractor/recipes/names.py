"""Which names a recipe's field may take. Each becomes a column in SQL views and in frames."""

import re

_TAKEN = """
answered answered_by dataset duration duration_known_at extractor_version group hour id
incident_id is_crash known_at label label_known_at occurred_at report_count revision seen text
weekday
"""

# Words that Postgres or SQLite will not take as a column's name without quotes.
_SQL = """
add all alter analyse analyze and any array as asc asymmetric authorization autoincrement between
binary both case cast check collate collation column commit concurrently constraint create cross
current_catalog current_date current_role current_schema current_time current_timestamp
current_user default deferrable delete desc distinct do drop else end escape except exists false
fetch for foreign freeze from full grant having ilike in index initially inner insert intersect
into is isnull join lateral leading left like limit localtime localtimestamp natural not nothing
notnull null offset on only or order outer overlaps placing primary raise references returning
right select session_user set similar some symmetric system_user table tablesample then to
trailing transaction true union unique update user using values variadic verbose when where
window with
"""


def check_field_name(name: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9_]{0,47}", name):
        raise ValueError(
            "a name becomes an SQL column, so use up to 48 lower-case letters, digits and "
            "underscores, starting with a letter"
        )
    if name in _TAKEN.split():
        raise ValueError(f"roadrisk has its own column {name!r}; choose another name")
    if name in _SQL.split():
        raise ValueError(f"{name!r} is a reserved word in SQL; choose another name")
    return name
