"""Public functions that only join the stages. A larger feature has a package of its own."""
