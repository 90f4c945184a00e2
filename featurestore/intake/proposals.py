"""Proposes the roles that a file makes obvious, and asks about those that it leaves unclear."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featurestore.errors import RoadriskError
from featurestore.intake.calendars import DAY, day_first_in
from featurestore.intake.numbers import read_number
from featurestore.intake.outcomes import count_labels, label_key, list_labels
from featurestore.intake.rows import Rows
from featurestore.intake.source import Batch, Source
from featurestore.intake.times import TimeColumns, part_named
from featurestore.roles import MANY_COLUMNS, SINGLE_COLUMN, Roles, name_words

# These match a column's name as lower-case words run together.
_EVENT = "(crash|accident|incident|collision|event|case|事故|事件|案件)"
_NAMES = {
    "id": "(unique)?id|uuid|編號|编号"
    f"|({_EVENT}|report|record)+(id|index|number|num|no|key|ref|reference|編號|编号)",
    "time": f"(occurred|started|happened)(at|on)?|({_EVENT}|occurrence|start|發生|发生)*"
    "(date|time|dateandtime|datetime|timestamp|year|month|day|hour|minute"
    "|日期|時間|时间|[年月日時时分])",
    "text": f"({_EVENT}|report|officer)?(narrative|description|summary|text|message"
    "|(簡訊|简讯)?(內容|内容)|描述|經過|经过|簡要案情|简要案情)(text)?",
    "label": f".*severity.*|label|{_EVENT}?(嚴重程度|严重程度|等級|等级)",
    "duration": f"{_EVENT}?duration(in)?(m|mins?|minutes|s|secs?|seconds|h|hrs?|hours)?"
    "|clearance(mins?|minutes)|(處理|处理|持續|持续)(分鐘|分钟|時長|时长)",
    "lat": "(start)?lat(itude)?|緯度|纬度",
    "lon": "(start)?(lon|long|lng|longitude)|經度|经度",
}
_NOUNS = {"text": "narrative", "time": "incident's time"}
_AFTERWARDS = re.compile("end|clear|clos|updat|modif|creat|report|receiv|birth|load|export|notif")
_SCALES = (
    "none|no injury|no injuries|no injuries reported|no apparent injury|uninjured|pdo|damage only"
    "|property damage|property damage only|财产损失|財產損失,"
    "possible|possible injury,"
    "minor|slight|low|light|minor injury|suspected minor injury|轻微|輕微|轻伤|輕傷,"
    "moderate|medium|injury|一般|中等,"
    "serious|major|high|serious injury|suspected serious injury|较大|重伤|重傷,"
    "severe|严重|嚴重|重大,"
    "fatal|fatality|fatal injury|killed|特大|特别重大|死亡",
    "o,c,b,a,k",
    "a3,a2,a1",
)


def propose(source: Source, roles: Roles, wanted: Iterable[str]) -> dict[str, Any]:
    """Values for those of the `wanted` roles that `roles` leaves unsaid."""
    claims = set(SINGLE_COLUMN + MANY_COLUMNS) - {"categories"}
    proposed: dict[str, Any] = {}
    for role in wanted:
        if getattr(roles, role) is None:
            # Coordinates may well be among the features, but nothing else that has a role is.
            rivals = claims - {"features"} if role in ("lat", "lon") else claims
            taken = {column for other in rivals for column in roles.columns(other)}
            free = [column for column in source.columns if column not in taken]
            if found := _find(role, source, free, roles):
                proposed[role] = found if role in MANY_COLUMNS else found[0]
                roles = roles.model_copy(update=proposed)
    if bool(roles.lat) != bool(roles.lon):
        return {role: value for role, value in proposed.items() if role not in ("lat", "lon")}
    return proposed


def _find(role: str, source: Source, free: list[str], roles: Roles) -> tuple[str, ...]:
    sample = {column: source.head.cells[column].drop_null()[:2_000] for column in free}
    named = [c for c in free if re.fullmatch(_NAMES[role], "".join(name_words(c)))]
    match role:
        case "time":
            found = _find_time(source, named, sample)
            if len({part_named(column) for column in found} - {None}) == len(found):
                return tuple(found)
        case "text":
            found = named if len(named) == 1 else [c for c in named or free if _is_prose(sample[c])]
        case "label":
            found = [c for c in named if 0 < len(sample[c].unique()) <= 20]
            if roles.classes and len(found) != 1:
                found = [c for c in found or free if _holds(sample[c], roles.classes)]
        case "id":
            # A number that thousands of rows share names a batch or an agency.
            found = [c for c in named if 10 * len(sample[c].unique()) > len(sample[c])]
            found = [] if roles.each_row else found
        case "duration":
            found = [] if roles.end else named
        case _:
            found = [c for c in named if _holds_numbers(sample[c])]
    if len(found) > 1:
        raise RoadriskError(
            f"Which column of {source.name} is the {_NOUNS.get(role, role)}: {' or '.join(found)}? "
            f'Pass --{role} with its name, or --{role} "" for none. '
            f"The columns are: {', '.join(source.columns)}."
        )
    return tuple(found)


def _find_time(source: Source, named: list[str], sample: dict[str, pa.Array]) -> list[str]:
    parts = {part_named(column): column for column in named}
    dates = [column for column in named if _holds_dates(column, sample[column])]
    if not dates and "year" in parts and "month" in parts:
        order = ("year", "month", "day", "hour", "minute", "clock")
        return [parts[part] for part in order if part in parts]
    dates = dates or [
        column
        for column, values in sample.items()
        if not _AFTERWARDS.search(column.lower())
        and not _holds_numbers(values)
        and _holds_dates(column, values)
    ]
    if len(dates) == 1 and part_named(dates[0]) == "date":
        has_clock = pc.any(pc.match_substring_regex(sample[dates[0]], "[1-9].?:|:.?[1-9]")).as_py()
        clock = ["clock"] if "clock" in parts else ["hour", "minute"] * ("hour" in parts)
        return dates + [parts[part] for part in clock if part in parts and not has_clock]
    return dates


def _holds_dates(column: str, values: pa.Array) -> bool:
    values = values[:50]
    if not len(values) or pc.max(pc.binary_length(values)).as_py() > 60:
        return False
    rows = Rows(Batch(np.arange(len(values)), {column: values}))
    times = TimeColumns("time", [column]).read(rows, lambda date: bool(day_first_in(date)), None)
    return bool((times.dated & (times.length <= 31 * DAY)).mean() > 0.5)


def _is_prose(values: pa.Array) -> bool:
    if 3 * len(values.unique()) <= min(len(values), 300):
        return False
    return bool(pc.mean(pc.binary_length(values)).as_py() >= 40)


def _holds_numbers(values: pa.Array) -> bool:
    texts = values[:50].to_pylist()
    return 2 * sum(read_number(text, bool) is not None for text in texts) > len(texts)


def _holds(values: pa.Array, classes: Sequence[str]) -> bool:
    keys = [label_key(value) for value in values[:200].to_pylist()]
    return 2 * sum(map(set(map(label_key, classes)).__contains__, keys)) > len(keys)


def propose_classes(source: Source, column: str, roles: Roles) -> tuple[str, ...]:
    """The labels from the least severe up, if all stand on one well-known scale."""
    counts = count_labels(source, column)
    merged = {label_key(value): name for value, name in (roles.merge or {}).items()}
    unlabelled = set(map(label_key, roles.unlabelled or ()))
    labels = [merged.get(label_key(v), v) for v in counts if label_key(v) not in unlabelled]
    keys = set(map(label_key, labels))
    for scale in _SCALES:
        ranks = {name: n for n, step in enumerate(scale.split(",")) for name in step.split("|")}
        if keys <= ranks.keys() and len({ranks[key] for key in keys}) == len(keys) > 1:
            # One case for all, so that the order of the rows cannot decide a class's spelling.
            ordered = sorted(keys, key=ranks.__getitem__)
            return tuple(key.upper() if len(key) <= 2 else key for key in ordered)
    raise RoadriskError(
        f"The order of the classes in {column} cannot be known from its values: "
        f"{list_labels(counts) or 'it is empty'}. List them from the least severe to the most "
        "with --classes LOW,...,HIGH, and name any that mean unknown with --unlabelled. "
        'If it is not the label, pass --label with another column, or --label "" for none.'
    )
