"""Leaving a batch to one worker while the provider allows no more than one can send.

Workers that each look for the same limit are each refused for it, and spoil each other's
measurements. So the first to be refused takes the lead, and the others stand by.
"""

import math
from time import monotonic

from extractor.pacing import Rate
from featurestore.queue import Transaction, leads

HANDOVER = 0.5
"""Seconds in which the others hear of a lead and stop sending."""


class Lead:
    def __init__(self, batch_id: int, rate: Rate) -> None:
        self._batch_id, self._rate = batch_id, rate
        self._mine = False
        self._alone_at = math.inf

    def is_anothers(self, db: Transaction, leaving: bool) -> bool:
        """Take, keep or give up the lead, as the rate now calls for."""
        if self._mine:
            self._keep_or_give_up(db, leaving)
            return False
        held = leads.is_held(db, self._batch_id)
        if held is None and self._rate.is_low and not leaving:
            self._mine = leads.take(db, self._batch_id)
            self._alone_at = monotonic() + HANDOVER
            return not self._mine
        return bool(held)

    def _keep_or_give_up(self, db: Transaction, leaving: bool) -> None:
        if monotonic() > self._alone_at:
            self._rate.expect_more()
            self._alone_at = math.inf
        self._mine = self._rate.is_low and not leaving
        if self._mine:
            leads.renew(db, self._batch_id)
        elif leaving:
            leads.pass_on(db, self._batch_id)
        else:
            # For good, or workers that share a high limit would keep stopping each other.
            leads.close(db, self._batch_id)
