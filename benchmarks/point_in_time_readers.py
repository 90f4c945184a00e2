"""The contenders of benchmarks.point_in_time. Imports and set-up are not timed."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd

FEATURES = [f"feature_{number}" for number in range(12)]

Read = Callable[[pd.DataFrame], pd.DataFrame]


def with_roadrisk(url: str, folder: Path) -> Read:
    from roadrisk import connect, join

    store = connect(url)
    return lambda rows: join("crashes", rows, id="id", time="event_timestamp", db=store)


def with_feast(url: str, folder: Path) -> Read:
    from feast import Entity, FeatureStore, FeatureView, Field, RepoConfig, ValueType
    from feast.infra.offline_stores.contrib.postgres_offline_store.postgres_source import (
        PostgreSQLSource,
    )
    from feast.types import Float64

    address = urlsplit(url)
    offline = {"type": "postgres", "host": address.hostname, "port": address.port}
    offline |= {"database": address.path[1:], "user": address.username, "password": ""}
    config = RepoConfig(
        project="crashes",
        provider="local",
        registry=str(folder / "registry.db"),
        offline_store=offline | {"sslmode": "disable"},
        online_store={"type": "sqlite", "path": str(folder / "online.db")},
    )
    incident = Entity(name="id", value_type=ValueType.STRING)
    view = FeatureView(
        name="reports",
        entities=[incident],
        schema=[Field(name=name, dtype=Float64) for name in FEATURES],
        source=PostgreSQLSource(name="reports", table="feast_reports", timestamp_field="sent"),
        online=False,
    )
    store = FeatureStore(config=config)
    store.apply([incident, view])
    wanted = [f"reports:{name}" for name in FEATURES]
    return lambda rows: store.get_historical_features(rows, wanted).to_df()


if __name__ == "__main__":
    name, url, file = sys.argv[1:]
    read = {"roadrisk": with_roadrisk, "feast": with_feast}[name](url, Path(file).parent)
    asked = pd.read_parquet(file)
    started = time.perf_counter()
    found = read(asked)
    seconds = time.perf_counter() - started
    cents = sum(int((found[feature] * 100).round().sum()) for feature in FEATURES)
    print(json.dumps({"seconds": seconds, "checksum": [len(found), cents]}))
