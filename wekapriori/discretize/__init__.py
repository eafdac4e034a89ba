"""Turn numeric columns into bins, as Weka's Discretize filters do."""

from dataclasses import replace

from wekapriori import job
from wekapriori.data import Column, Data, Table, find_column
from wekapriori.discretize import cuts as cutting
from wekapriori.discretize.bins import binned, binned_attribute
from wekapriori.errors import InputError, check_choice, check_whole, shown
from wekapriori.versions import VERSIONS, WekaVersion

METHODS = ("width", "frequency", "mdl")
MAX_BINS = 10_000

_BYTES_PER_ROW = {"width": 24, "frequency": 48, "mdl": 128}  # while columns are being cut


def check_binning(method: str, bins: int) -> None:
    check_choice("--discretize", method, METHODS)
    check_whole("--bins", bins)
    if bins > MAX_BINS:
        raise InputError(f"--bins must be at most {MAX_BINS}, not {bins}")


def discretize(
    data: Data,
    method: str = "width",
    bins: int = 10,
    class_column: int | str | None = None,
    version: WekaVersion = VERSIONS["3.6"],
) -> Data:
    """The data with every numeric column binned. Each new attribute keeps its cuts."""
    check_binning(method, bins)
    if not isinstance(data, Table) or all(a.labels is not None for a in data.attributes):
        return data
    job.report("choosing bins")
    n_rows = len(data)
    classes = _class_column(data, class_column).dense(n_rows) if method == "mdl" else None

    def bin_column(column: Column) -> Column:
        if column.attribute.labels is not None:
            return column
        if classes is not None:
            cuts = cutting.mdl(column.dense(n_rows), classes)
        elif method == "frequency":
            cuts = cutting.equal_frequency(*cutting.histogram(column, n_rows), bins)
        else:
            cuts = cutting.equal_width(*cutting.extent(column, n_rows), bins)
        return binned(column, binned_attribute(column.attribute.name, cuts, version))

    with job.scope():
        job.Hold("binning", n_rows * _BYTES_PER_ROW[method])
        return replace(data, columns=tuple(job.in_parallel(bin_column, data.columns)))


def _class_column(table: Table, class_column: int | str | None) -> Column:
    column = table.columns[find_column([a.name for a in table.attributes], class_column)]
    if len(column.attribute.labels or ()) < 2:
        raise InputError(
            f"mdl needs a nominal class with two or more labels, which "
            f"{shown(column.attribute.name)} is not; name the class with -c"
        )
    return column
