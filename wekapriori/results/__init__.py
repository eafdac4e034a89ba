"""What the library returns: collections of itemsets and of rules, backed by arrays."""
