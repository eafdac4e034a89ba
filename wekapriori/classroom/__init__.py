"""Algorithms step by step, as exercises ask for them."""
