"""What every stage shares: data, names, errors, array steps, and the limits of a running job."""
