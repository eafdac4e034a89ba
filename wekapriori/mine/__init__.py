"""The engine: from nominal rows to the lattice of their large itemsets."""
