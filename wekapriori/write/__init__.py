"""Results as files. Start at `output`. Writers yield pieces, so nothing large is held whole."""
