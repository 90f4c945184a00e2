"""What a running server keeps between requests."""

import secrets
from typing import Annotated, Any

from fastapi import Depends, Request

from featurestore.queue.batches import Limits
from featurestore.store import Store
from roadrisk.server.online import OnlineScorer
from roadrisk.server.rankings import Rankings
from roadrisk.server.submitting import Submitter


class Service:
    def __init__(self, store: Store, **limits: Any) -> None:
        limits = Limits.parse(**limits).model_dump(exclude_defaults=True)
        if "max_cost" in limits:  # One total, or each further request would get it afresh.
            limits["purse"] = secrets.token_hex(8)
        self.store = store
        self.submitter = Submitter(store, limits)
        self.scorer = OnlineScorer(store, limits)
        self.rankings = Rankings(store)


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
