"""Each suite has one function, `run`, which prints its tables."""
