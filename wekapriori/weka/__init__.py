"""All that is Weka's own: the descent, its versions and their ties, and the report."""
