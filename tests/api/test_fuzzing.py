"""Schemathesis sends every operation valid and invalid requests, in process, as a site admin."""

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from drf_spectacular.generators import SchemaGenerator
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error

from annotation.accounts.services import people
from annotation.exchange.services import exports
from tests.support.cast import PASSWORD

EXAMPLES = 12
# It would go and look at whatever path or bucket was made up; tests/intake/test_watches.py tries its own.
REACHES_OUT = "POST /api/projects/{slug}/watches/"


@pytest.mark.django_db(transaction=True)
def test_no_request_causes_a_server_error(cast):
    owner = people.create_user("owner", PASSWORD, is_site_admin=True)
    headers = {"Authorization": f"Bearer {people.create_token(owner, 'Fuzzing')[1]}"}
    gold = cast.gold()
    cast.sample()
    cast.project.trained_models.create(number=1, origin="trained")
    real = {
        "slug": cast.project.slug,
        "sample_id": gold.pk,
        "seat_id": cast.next("owner")["id"],
        "user_id": cast.user("annotator1").pk,
        "job_id": exports.start_export(cast.project, "csv", None, False, owner).pk,
        "upload_id": cast.project.label_uploads.create().pk,
        "number": 1,
    }
    schema = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(public=True))
    schema.app = get_wsgi_application()
    # A few random bodies may all fail to start a job, so one that does is always sent.
    export = schema["/api/projects/{slug}/exports/"]["POST"].Case(
        path_parameters={"slug": real["slug"]}, body={"format": "csv"}, media_type="application/json"
    )
    statuses = {export.call_and_validate(headers=headers, checks=[not_a_server_error]).status_code}

    for operation in (result.ok() for result in schema.get_all_operations()):
        if operation.label == REACHES_OUT:
            continue

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(
            st.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode])
        )
        def send(case):
            # With real ids, requests get past the 404 to the code behind it.
            case.path_parameters = {name: real.get(name, 1) for name in case.path_parameters or ()}
            statuses.add(case.call_and_validate(headers=headers, checks=[not_a_server_error]).status_code)

        send()
    assert {200, 201, 202, 204, 400} <= statuses
