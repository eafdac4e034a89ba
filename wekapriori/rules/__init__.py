"""From a lattice to rules, as arrays of ids and counts."""
