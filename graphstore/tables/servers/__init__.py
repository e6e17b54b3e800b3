"""Database servers, which run every query themselves."""
