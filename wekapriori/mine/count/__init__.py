"""Counting: candidates in, counts out. Nothing outside this package sees a data row."""
