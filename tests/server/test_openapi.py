"""Generated requests, valid and not, against the server's own OpenAPI document."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
QUICK = settings(max_examples=12, phases=[Phase.generate], suppress_health_check=list(HealthCheck))


@pytest.fixture
def client(trained, serve):
    return serve(trained)


def test_every_operation_keeps_to_the_document(client):
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) == 9
    for operation in operations:

        @QUICK
        @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode))
        def check(case):
            case.call_and_validate(base_url=str(client.base_url), checks=CHECKS)

        check()


def test_any_values_under_real_names_get_an_answer_or_a_refusal(client):
    """The document cannot know the store's names, so its requests stop at a 404."""
    columns = client.get("/api/catalogue").json()["datasets"][0]["columns"]
    times = st.datetimes().map(str) | st.sampled_from(["0001-01-01", "9999-12-31 23:59-23:00"])
    numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
    values = st.none() | st.booleans() | numbers | st.text() | times
    given_first = {"crash_id": "a", "narrative": "The car struck a tree.", "occurred_at": None}
    statuses = set()

    @settings(QUICK, max_examples=25)
    @given(st.dictionaries(st.sampled_from(columns), values, max_size=4), times)
    def check(report, time):
        stored = {"dataset": "crashes", "extractor": "builtin"}
        submission = stored | {"reports": [given_first | report], "changes": "update"}
        for reply in (
            client.post("/api/score", json={"models": ["severity", "duration"], "report": report}),
            client.post("/api/batches", json=submission),
            client.get("/api/features", params=stored | {"incident": "a", "as_of": time}),
            client.get("/incident?dataset=crashes&id=a"),
        ):
            statuses.add(reply.status_code)
            assert reply.status_code < 500

    check()
    assert {200, 202, 422} <= statuses
