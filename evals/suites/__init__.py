"""Labelled suites: reading them, running a checker on them, and scoring what it said."""
