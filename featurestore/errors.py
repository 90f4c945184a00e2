"""The errors that a user can act on."""


class RoadriskError(Exception):
    """A problem whose message names its cause and the next step. It needs no traceback."""


class NotFoundError(RoadriskError):
    """The store has no dataset, extractor, incident, batch, snapshot or model of that name."""


class StoreUnavailableError(RoadriskError):
    """The database cannot be reached just now. Trying again may work."""
