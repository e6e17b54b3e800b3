"""`python -m secondsource`."""

from secondsource.cli import run

if __name__ == "__main__":
    run()
