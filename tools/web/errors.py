"""What can go wrong on the web."""

from secondsource.schemas.errors import SecondsourceError


class FetchError(SecondsourceError):
    """No usable answer came. That says nothing about what the page holds."""


class Refused(FetchError):
    """The address guard forbids the URL."""


class NoSuchHost(FetchError):
    """The name does not resolve: its domain is gone, or this machine is offline."""


class Unreadable(FetchError):
    """The response holds no text that can be read."""


class SearchError(SecondsourceError):
    """A search failed, which is not the same as finding nothing."""
