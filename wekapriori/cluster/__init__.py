"""The counting seam on Dask. Rows stay on the workers; only candidates and counts travel."""

from wekapriori.base.errors import import_extra

import_extra("distributed", "dask")
