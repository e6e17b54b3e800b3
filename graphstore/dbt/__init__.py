"""The definitions in a dbt project's artifacts, laid over a store of its tables."""
