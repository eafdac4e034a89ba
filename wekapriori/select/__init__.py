"""Choose among rules: by thresholds, the best k, the non-redundant and the significant ones."""
