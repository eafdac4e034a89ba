"""ARFF in all the styles that Weka reads."""

import gzip
import io
import random

import pytest
from naive import cells_of

import wekapriori as wa
from wekapriori.read.arff import tokens

LABELS = [
    "a",
    "two words",
    "it's",
    'say "hi"',
    "50%",
    "x,y",
    "{",
    "?",
    "é",
    "",
    "back\\slash",
    "a\nb",
]
LABELS += ["exactly8", "exactly8+", "sixteen-letters-", "sixteen-letters-2", "long" * 200]
HEAD = "@relation r\n@attribute a {x,y}\n@attribute n numeric\n@data\n"


def random_arff(seed):
    """The text of a random table in a random style, and its cells."""
    rng = random.Random(seed)
    quote, gap = rng.choice("'\""), rng.choice([",", ",", " ", "\t", ", ", ",,"])
    sparse, odd = rng.choice([0, 0, 0.5, 1]), rng.choice([0, 0, 0.2])

    def token(value):
        if value is None or isinstance(value, float):
            return "?" if value is None else repr(value)
        if value.replace("-", "").isalnum() and rng.random() < 0.9:
            return value
        mark = rng.choice("'\"") if rng.random() < odd else quote
        return (
            mark
            + value.replace("\\", "\\\\").replace(mark, "\\" + mark).replace("\n", "\\n")
            + mark
        )

    columns = {
        name: rng.choice([None, rng.sample(LABELS, 2), rng.sample(LABELS, 5)])
        for name in rng.sample(LABELS, rng.randint(1, 5))
    }
    lines = ["% note", "@RELATION r"]
    for name, labels in columns.items():
        kind = (
            "{" + gap.join(map(token, labels)) + "}"
            if labels
            else rng.choice(["real", "INTEGER [0,9]"])
        )
        lines.append(f"@attribute {token(name)} {kind}")
    lines.append("@data")
    rows = [
        [rng.choice([None, *(labels or [0.0, -1.5, rng.random()])]) for labels in columns.values()]
        for _ in range(rng.randint(1, 40))
    ]
    for row in rows:
        line = gap.join(map(token, row))
        if rng.random() < sparse:
            firsts = [labels[0] if labels else 0.0 for labels in columns.values()]
            line = (
                "{" + gap.join(f"{i} {token(v)}" for i, v in enumerate(row) if v != firsts[i]) + "}"
            )
        lines.append(
            line
            + (rng.choice([",", " % it's", ",{1}", "\n", "\n% x"]) if rng.random() < odd else "")
        )
    text = "\n".join(lines).replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    return text, dict(zip(columns, map(list, zip(*rows))))


@pytest.mark.parametrize("seed", range(80))
def test_random_tables_read_back_in_bulk_and_line_by_line(seed, write, monkeypatch, request):
    text, cells = random_arff(seed)
    file = write("t.arff", text)
    if seed % 2:
        request.getfixturevalue("tiny_blocks")
    assert cells_of(wa.load(file)) == cells
    monkeypatch.setattr(tokens, "_in_bulk", lambda chunk: None)
    assert cells_of(wa.load(file)) == cells


@pytest.mark.parametrize("seed", range(20))
def test_written_arff_reads_back_and_mines_alike(seed, run, write, tmp_path):
    file, binned = write("t.arff", random_arff(seed)[0]), tmp_path / "binned.arff"
    assert run("discretize", "-t", file, "-o", binned, "--discretize", "frequency").status == 0
    assert run("-t", binned, "-I").out == run("-t", file, "-I", "--discretize", "frequency").out


@pytest.mark.parametrize("suffix", ["arff", "csv", "basket"])
def test_mutated_files_give_data_or_one_line(suffix, write):
    outcomes = set()
    for seed in range(300):
        rng = random.Random(seed)
        text = random_arff(seed)[0] if suffix == "arff" else 'a,b,c\n"x, y",1.5,\nz,"2,5",t\n' * 2
        raw = bytearray(text.encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(raw))
            raw[at : at + rng.choice([0, 1, 9])] = rng.choice(
                [b"", *(bytes([b]) for b in b"'\"{},;\n%\\? 9@\xff\0")]
            )
        try:
            outcomes.add(len(wa.load(write(f"t.{suffix}", bytes(raw)))) > 0)
        except wa.InputError as error:
            outcomes.add(str(error).count("\n") + 2)
    assert outcomes == {True, 2}


@pytest.mark.parametrize("method", ["width", "frequency", "mdl"])
def test_sparse_and_dense_rows_behave_alike(method, run, write):
    head = "@relation r\n@attribute n real\n@attribute a {x,y}\n@attribute c {p,q}\n@data\n"
    dense = write("dense.arff", head + "0,x,p\n-4,y,q\n0,y,p\n5,?,q\n0,x,p\n" * 6)
    rows = "{}\n{0 -4,1 y,2 q}\n{1 y}\n{0 5,1 ?,2 q}\n{}\n" * 6
    for flags in ([], ["-Z"], ["-A"]):
        flags = ["-I", "--discretize", method, "--bins", 3, *flags]
        assert (
            run("-t", write("sparse.arff", head + rows), *flags).out == run("-t", dense, *flags).out
        )


def test_a_wide_sparse_file_stays_sparse(write):
    head = "@relation r\n" + "".join(f"@attribute a{i} {{f,t}}\n" for i in range(4000)) + "@data\n"
    rows = "".join(f"{{{i % 2000} t,{i % 2000 + 2000} t}}\n" for i in range(40_000))
    found = wa.find_itemsets(
        write("t.arff", head + rows), min_count=20, zero_as_missing=True, max_memory="16M"
    )
    assert len(found) == 6000


def test_sources_and_encodings(write):
    text = "% caf\xe9\n" + HEAD + "x,1\n"
    for source in (
        write("t.arff.gz", gzip.compress(text.encode())),
        write("marked.arff", "\ufeff" + text),
        write("latin-comment.arff", text.encode("latin-1")),
        write("misnamed.txt", text),
        io.StringIO(text),
        io.BytesIO(text.encode()),
    ):
        assert cells_of(wa.load(source)) == {"a": ["x"], "n": [1]}


def test_what_follows_a_type_is_ignored(write):
    text = HEAD.replace("y}", "y}.").replace("numeric", "'real' [0, 1]") + "x,1d\n"
    assert cells_of(wa.load(write("t.arff", text))) == {"a": ["x"], "n": [1]}


def test_strings_are_labels_by_first_appearance(write):
    data = wa.load(write("t.arff", "@relation r\n@attribute s string\n@data\n?\nz\n'?'\na\nz\n"))
    assert data.attributes[0].labels == ("z", "?", "a")
    assert cells_of(data) == {"s": [None, "z", "?", "a", "z"]}


@pytest.mark.parametrize(
    ("pattern", "text", "milliseconds"),
    [
        ("", "2001-04-03T12:12:12", 986299932000),
        ("yyyyMMddHHmm", "197001020003", 86580000),
        ("'dd/MM/yy'", "01/03/21", 1614556800000),
        ("\"EEE, d MMMM yyyy 'at' h:mm a z\"", "'Thu, 1 January 1970 at 12:30 AM EST'", 19800000),
        ("\"yyyy-MM-dd'T'HH:mm:ss.SSSXXX\"", "1970-01-01T02:00:00.250+02:00", 250),
        ("yyyy-DDD", "1969-365", -86400000),
        ("yyyy-MM-DD", "1970-03-63", 62 * 86400000),
        ("yyyy-ww", "1970-02", 259200000),
    ],
)
def test_dates(write, pattern, text, milliseconds):
    file = write("t.arff", f"@relation r\n@attribute d date {pattern}\n@data\n{text}\n?\n")
    assert cells_of(wa.load(file)) == {"d": [milliseconds, None]}


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (HEAD + "x,1\n\nX,2\n", ["t.arff: line 7", "'a'", "'X'"]),
        (HEAD + "x,NA\n", ["line 5", "'n'", "'NA'"]),
        (HEAD + "x,1_0\n", ["line 5", "'1_0'"]),
        (HEAD + "x\ny,2\n", ["line 5", "expected 2 values"]),
        (HEAD + "x,1,2\n", ["line 5", "found 3"]),
        (HEAD + "x,1\ny,2,{50}\n", ["line 6", "weight '50'"]),
        (HEAD + "{1 2,0 y}\n", ["line 5", "must rise"]),
        (HEAD + "{0 y,0 y}\n", ["line 5", "must rise"]),
        (HEAD + "{2 y}\n", ["line 5", "'2'"]),
        (HEAD + "{0 y\n", ["line 5", "sparse row"]),
        (HEAD, ["no data"]),
        ("", ["no data"]),
        (HEAD.replace("n numeric", "a numeric"), ["line 3", "'a' is declared twice"]),
        (HEAD.replace("x,y", "x,'x'"), ["line 2", "'x' twice"]),
        (HEAD.replace("numeric", "category"), ["line 3", "'category'"]),
        (HEAD.replace("numeric", "relational"), ["line 3", "relational"]),
        (HEAD.replace("numeric", "date yyyy-MM-dd") + "x,2021-02-30", ["line 5", "2021-02-30"]),
        (HEAD.replace("numeric", "date yyyy-MM-DD") + "x,2021-03-04", ["line 5", "2021-03-04"]),
        (HEAD.replace("{x,y}", "string").encode() + b"x,1\ncr\xeape,2\n", ["line 6", "--encoding"]),
    ],
)
def test_errors_name_the_place_and_the_value(fails, write, text, parts):
    message = fails("-t", write("t.arff", text))
    assert all(part in message for part in parts), message


def test_several_sparse_files_stay_sparse(write):
    header = "@relation r\n" + "".join(f"@attribute c{n} {{f,t}}\n" for n in range(500)) + "@data\n"
    for part in range(2):
        file = write(f"parts/{part}.arff", header + f"{{{part} t}}\n" * (3000 + part))
    table = wa.load(file.parent)
    assert table.nbytes < 100_000
    assert [len(table), *(column.dense(6001).sum() for column in table.columns[:3])] == [
        6001,
        3000,
        3001,
        0,
    ]
