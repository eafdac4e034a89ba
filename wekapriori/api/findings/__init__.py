"""The two searches behind `best_rules`, from loaded rows to a shortlist."""
