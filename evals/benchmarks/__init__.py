"""Programs that measure speed, memory and mending. Run each with `python -m`, or all with `make bench`."""
