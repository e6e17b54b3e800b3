"""The flow: engines, lanes, the gate and the report."""
