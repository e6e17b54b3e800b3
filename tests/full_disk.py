import resource
from contextlib import contextmanager


@contextmanager
def files_limited_to(size):
    """As on a full disk: a write that would take a file beyond this many bytes is cut short, and fails."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
