"""Measuring the checker: labelled suites, seeded faults, benchmarks, and the fitting of its weights."""
