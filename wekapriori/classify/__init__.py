"""Classifiers made of rules. Start at `training`, which makes a `scorecard` or a list by `cba`."""
