"""Guess what a source is: its `header` from the first rows, its `layout` and `types` from all.

A *sign* is a small function that looks for one thing, and gives its reading or None. A module's
signs stand in a table, and each has a file in the tests that is misread without it. Below the
header no sign depends on the order of the rows. Where two readings are plausible, we ask.
"""
