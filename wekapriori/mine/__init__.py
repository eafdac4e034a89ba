"""Apriori. Start at `levels`, whose loop is: `merge`, `prune`, count (`support`), keep."""
