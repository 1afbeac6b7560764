# mypy: ignore-errors
"""BigQuery's REST interface on the loopback address, as far as landfall uses it, after Google's documentation."""
