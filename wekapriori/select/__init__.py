"""Choose among itemsets and rules: the best N, the condensed kinds, the significant ones."""
