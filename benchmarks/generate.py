"""Seeded data with real associations in it. Each function writes one file."""

import gzip
from pathlib import Path
from typing import Any


def cells(n_rows: int, n_columns: int, seed: int = 1) -> Any:
    """Label numbers from 0 to 4, most of which follow one of a few hidden kinds of row."""
    import numpy as np

    kinds = np.random.default_rng(0).choice(5, (4, n_columns), p=[0.6, 0.2, 0.1, 0.05, 0.05])
    random = np.random.default_rng(seed)
    typical = kinds.astype(np.int8)[random.choice(4, n_rows, p=[0.5, 0.3, 0.1, 0.1])]
    is_noise = random.random(typical.shape, np.float32) < np.linspace(0.05, 0.4, n_columns)
    return np.where(is_noise, random.integers(0, 5, typical.shape, np.int8), typical)


def table(path: Path, n_rows: int, n_labelled: int, n_numeric: int = 0, seed: int = 1) -> None:
    """ARFF, CSV or Parquet, by the suffix. The numeric columns come first."""
    import numpy as np

    codes = cells(n_rows, n_numeric + n_labelled, seed)
    labels = ["low", "medium", "high", "very-high", "not-applicable"]
    numbers = codes[:, :n_numeric] + np.random.default_rng(seed).normal(0, 0.7, (n_rows, n_numeric))
    names = [f"c{position}" for position in range(codes.shape[1])]
    if path.suffix == ".parquet":
        import pyarrow
        import pyarrow.parquet

        arrays = [*numbers.round(4).T, *map(pyarrow.array(labels).take, codes[:, n_numeric:].T)]
        pyarrow.parquet.write_table(pyarrow.table(dict(zip(names, arrays))), path)
        return
    columns = [*numbers.round(4).T, *np.array(labels, object)[codes[:, n_numeric:]].T]
    types = ["numeric"] * n_numeric + ["{" + ",".join(labels) + "}"] * n_labelled
    declared = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(names, types))
    with path.open("w") as file:
        file.write(
            f"@relation t\n{declared}@data\n" if path.suffix == ".arff" else ",".join(names) + "\n"
        )
        for start in range(0, n_rows, 2**16):
            texts = [map(str, column[start : start + 2**16].tolist()) for column in columns]
            file.writelines(",".join(row) + "\n" for row in zip(*texts))


def baskets(path: Path, n_rows: int, n_items: int, layout: str = "baskets") -> None:
    """Sparse baskets of a few popular bundles and some single items, in any layout."""
    import numpy as np

    random = np.random.default_rng(1)
    bundles = (n_items * random.random((n_items // 2, 3)) ** 2).astype(int)
    chosen = bundles[(len(bundles) * random.random((n_rows, 2)) ** 3).astype(int)].reshape(
        n_rows, 6
    )
    singles = (n_items * random.random((n_rows, 4)) ** 3).astype(int)
    rows = (sorted(set(row)) for row in np.hstack([chosen, singles]).tolist())
    with path.open("w") as file:
        if layout == "pairs":
            file.write("basket,item\n")
            file.writelines(f"b{n},i{item}\n" for n, row in enumerate(rows) for item in row)
        elif layout == "onehot":
            file.write(",".join(f"i{item}" for item in range(n_items)) + "\n")
            file.writelines(",".join("01"[i in row] for i in range(n_items)) + "\n" for row in rows)
        elif layout == "arff":
            declared = "".join(f"@attribute i{item} {{f,t}}\n" for item in range(n_items))
            file.write(f"@relation t\n{declared}@data\n")
            file.writelines("{" + ",".join(f"{item} t" for item in row) + "}\n" for row in rows)
        else:
            file.writelines(" ".join(f"i{item}" for item in row) + "\n" for row in rows)


def dense_baskets(path: Path, n_rows: int, n_columns: int) -> None:
    rows = cells(n_rows, n_columns).tolist()
    path.write_text("".join(" ".join(f"{c}:{v}" for c, v in enumerate(row)) + "\n" for row in rows))


def plain_arff(path: Path, source: Path, copies: int) -> None:
    """An ARFF file uncompressed, with its rows written `copies` times."""
    raw = gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
    header, keyword, rows = raw.partition(b"@data\n")
    path.write_bytes(header + keyword + rows * copies)
