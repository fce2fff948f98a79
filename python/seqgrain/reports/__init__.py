"""Pictures and pages. Results import these on demand, for `plot` and `report`."""
