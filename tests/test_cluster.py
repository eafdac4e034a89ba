"""Mining on a real local Dask cluster, with worker processes."""

import logging
import signal
import socket

import dask.bag
import dask.dataframe
import naive
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from distributed import Client, get_client

import wekapriori as wa
from wekapriori.base import job
from wekapriori.cluster.connect import files_on_cluster
from wekapriori.mine.count.rows import local_rows


@pytest.fixture(scope="module")
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": logging.CRITICAL,
    }
    with Client(n_workers=2, threads_per_worker=1, **options) as client:
        yield client


@pytest.fixture
def iris():
    """Sorted by class, so partitions differ in their labels, ranges and even types."""
    frame = pd.DataFrame(naive.cells_of(wa.load(ROOT / "arff/iris.arff")))
    return frame.assign(n=[0, 1] * 50 + [2] * 50, code=["2", "3"] * 60 + ["x"] * 30)


@pytest.fixture
def parts(iris, tmp_path):
    (tmp_path / "parts").mkdir()
    for number, rows in enumerate([iris[:40], iris[:0], iris[40:41], iris[41:130], iris[130:]]):
        rows.to_csv(tmp_path / f"parts/p{number * 5}.csv", index=False)
    iris.to_csv(tmp_path / "whole.csv", index=False)
    return tmp_path / "parts"


@pytest.mark.parametrize(
    "command",
    [
        "-I -D 0.3 --bins 3",
        "-A -c class -Z -R -D 0.4 --weka 3.8",
        "itemsets --min-count 9 --kind closed",
        "rules --min-count 5 --target class --require code=2 --format csv",
    ],
)
def test_output_is_the_same_however_the_rows_are_split(client, run, parts, command):
    alone = run(*command.split(), "-t", parts.with_name("whole.csv"))
    assert alone.out.count("\n") > 10
    assert (
        run(*command.split(), "-t", parts, "--cluster", client.scheduler.address).out == alone.out
    )


def test_frames_and_bags(client, iris):
    split = dask.dataframe.from_pandas(iris, npartitions=4)
    assert str(wa.apriori(split[split.sepallength > 5.9], delta=0.3)) == str(
        wa.apriori(iris[iris.sepallength > 5.9], delta=0.3)
    )
    baskets = [[i % 700, i % 350 + 1000, "all"] for i in range(7000)]
    bag = dask.bag.from_sequence(baskets, npartitions=18)
    assert list(wa.find_rules(bag, min_count=10)) == list(wa.find_rules(baskets, min_count=10))


def test_a_worker_that_dies_costs_only_time(client, iris):
    stopped = []

    def stop_a_worker(state):
        if state.startswith("level 3") and not stopped:
            holdings = client.has_what()
            stopped.append(max(holdings, key=lambda worker: len(holdings[worker])))
            client.restart_workers(stopped)

    split = dask.dataframe.from_pandas(iris, npartitions=6)
    found = wa.find_itemsets(split, min_count=2, progress=stop_a_worker)
    assert stopped[0] not in client.has_what()
    assert list(found) == list(wa.find_itemsets(iris, min_count=2))


def test_counts_pass_32_bits(client):
    from wekapriori.cluster.rows import ClusterRows
    from wekapriori.mine.levels import mine

    class Weighted:
        """Each row stands for 2^30 rows."""

        def __init__(self, data):
            self.plain, self.n_rows = local_rows(data), len(data) << 30
            self.items = self.plain.items
            self.item_counts = self.plain.item_counts << 30

        def counter(self, items):
            self.dense = self.plain.counter(items)
            return self

        def summed(self, count):
            return count(self)

        def unindexed(self):
            return self

        def prepared(self, pairs, n_candidates):
            return self

        def pairs(self, min_count, firsts):
            return [(keys, counts << 30) for keys, counts in self.dense.pairs(1, firsts)]

        def count(self, tree):
            return self.dense.count(tree) << 30

    data = wa.load([["a", "b", "c"], ["a", "b"], ["b", "c"], ["a", "c"]])
    rows = ClusterRows(client, local_rows(data).items, client.map(Weighted, [data] * 3, pure=False))
    assert np.divide(mine(rows, 3 << 30).counts[0], 3 << 30).tolist() == [4, 3, 3, 3, 2, 2, 2, 1]


def test_faults_get_one_line(client, fails, parts, monkeypatch):
    joined = ["-t", parts, "--cluster", client.scheduler.address]
    assert "cannot be exact" in fails(*joined, "--discretize", "mdl")
    assert "one process" in fails(*joined, "--customer", "n")
    with (parts / "p15.csv").open("a") as file:
        file.write("1,2\n")
    assert "p15.csv: line 91" in fails(*joined)
    with pytest.raises(wa.InputError, match="only the main job"):
        wa.best_rules(dask.bag.from_sequence([["a"]]))

    monkeypatch.setattr("wekapriori.cluster.connect._SECONDS_TO_CONNECT", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert f"cannot reach a Dask scheduler at {address}" in fails(
            "-t", parts, "--cluster", address
        )


def test_a_local_cluster_of_its_own(run):
    command = ["itemsets", "-t", "arff/*.basket", "--min-count", 4]
    assert run(*command, "--cluster", "local", "--threads", 2) == run(*command)


def test_local_workers_listen_on_loopback_and_leave_ctrl_c_to_the_client():
    with job.running(n_threads=1), files_on_cluster("any", "local"):
        ((address, handler),) = get_client().run(signal.getsignal, signal.SIGINT).items()
    assert address.startswith("tcp://127.0.0.1:")
    assert handler == signal.SIG_IGN


def test_partition_columns_are_there_on_a_cluster(client, run, iris, tmp_path):
    iris.to_parquet(tmp_path / "parts", partition_cols=["class"])
    command = ["itemsets", "-t", tmp_path / "parts", "--min-count", 50]
    found = run(*command, "--cluster", client.scheduler.address).out
    assert "class=Iris-setosa" in found
    assert found == run(*command).out


def test_what_dask_turns_into_text_is_not_mined_as_text(client):
    lists = pd.DataFrame({"c": [["a", "b"], ["a"], [], ["b, c"]]})
    found = wa.find_itemsets(dask.dataframe.from_pandas(lists, npartitions=2), 0.1)
    assert list(found) == list(wa.find_itemsets(lists, 0.1))
    frame = pd.DataFrame({"c": pd.Series([1.5, 2], dtype=object)})
    with pytest.raises(wa.InputError, match="convert-string"):
        wa.find_itemsets(dask.dataframe.from_pandas(frame, npartitions=2), 0.5)
    with dask.config.set({"dataframe.convert-string": False}):
        found = wa.find_itemsets(dask.dataframe.from_pandas(frame, npartitions=2), 0.5)
    assert list(found) == list(wa.find_itemsets(frame, 0.5))


def test_a_cluster_tidies_as_one_process_does(client, run, write):
    write("parts/1.csv", "id,word,n\n" + "".join(f"{i},Tea,1.00{i}\n" for i in range(9)))
    parts = write("parts/2.csv", "id,word,n\n" + '10,tea,"2,5"\n11,NA,NA\n' * 12).parent
    command = ["itemsets", "-t", parts, "--min-count", 9, "--bins", 2]
    alone = run(*command).out
    assert "21    0.636  word=tea" in alone
    assert run(*command, "--cluster", client.scheduler.address).out == alone


@pytest.mark.parametrize(
    "options",
    [
        "--nominal zip -Z -D 0.3",
        "itemsets --where city=Paris",
        "itemsets --split likes",
        "itemsets",
    ],
)
def test_a_cluster_gives_the_answer_and_notices_of_one_process(client, run, write, options):
    def part(city, first):
        rows = [
            f"{city if n % 3 else 'Rome'},0{10 + (n + first) % 4},{'a;b' if n % 2 else 'b'},{n}\n"
            for n in range(24)
        ]
        return "city,zip,likes,spend\n" + "".join(rows) + "Total,,,276\n"

    write("parts/1.csv", part("Paris", 1))
    command = [
        *options.split(),
        *["--min-count", 2] * ("itemsets" in options),
        "-t",
        write("parts/2.csv", part("paris", 2)).parent,
    ]
    alone = run(*command)
    assert (alone.status, "total" in alone.err) == (0, True)
    assert run(*command, "--cluster", client.scheduler.address) == alone


def test_blanks_count_on_a_cluster_as_in_one_process(client, run, write):
    header, *rows = (ROOT / "arff/survey.csv").read_text().splitlines(keepends=True)
    write("parts/1.csv", "".join([header, *rows[:300]]))
    parts = write("parts/2.csv", "".join([header, *rows[300:]])).parent
    command = [
        "rules",
        parts,
        "--min-count",
        80,
        "--min-lift",
        1,
        "--alpha",
        0.05,
        "--measures",
        "odds_ratio",
    ]
    alone = run(*command)
    assert "n_known" in alone.out
    assert run(*command, "--cluster", client.scheduler.address) == alone


@pytest.mark.parametrize(
    "command",
    [
        "-M 0.05 -C 0.3",
        "itemsets --min-count 9 --where sales>1 --where 103",
        "rules --min-count 15 --min-confidence 0.3 --measures customers --alpha 1 --correction "
        "none",
        "rules --min-count 15 --min-confidence 0.3 --label name --across department --value sales",
        "rules --min-count 50 --min-confidence 0.3 --item category,department",
    ],
)
def test_a_log_whose_baskets_span_the_partitions(client, run, shop, tmp_path, command):
    log, products = shop
    log["household_id"] = log.household_id.astype("Int64").mask(log.basket_id % 9 == 0)
    log["quantity"] = np.where(log.index % 100, 2, -1)
    products.to_csv(tmp_path / "products.csv", index=False)
    (tmp_path / "log").mkdir()
    for number, rows in enumerate([log[:700], log[:0], log[700:701], log[701:]]):
        rows.to_csv(tmp_path / f"log/{number}.csv", index=False)
    command = *command.split(), "-t", tmp_path / "log", "--join", tmp_path / "products.csv"
    alone, shared = run(*command), run(*command, "--cluster", client.scheduler.address)
    assert alone.out.count("\n") > 10
    assert " rows with a negative 'quantity'" in alone.err
    assert (shared.out, shared.err) == (alone.out, alone.err)


def test_a_log_in_a_dask_frame(client, shop):
    options = {"min_count": 15, "min_confidence": 0.3, "by": "lift"}
    with pytest.warns(wa.ReadingNotice):
        alone = wa.find_rules(shop[0], **options)
        shared = wa.find_rules(dask.dataframe.from_pandas(shop[0], npartitions=40), **options)
        assert (list(shared), shared.p_values().tolist()) == (
            list(alone),
            alone.p_values().tolist(),
        )


def test_a_fault_far_down_a_frame_is_placed_in_its_row(client, monkeypatch):
    monkeypatch.setattr("wekapriori.cluster.reading._DIGEST_ROWS", 0)
    frame = pd.DataFrame({"price": ["1,5", "2,5"] * 200 + ["2.5"], "shop": "north"})
    with pytest.raises(wa.InputError, match=r"row 401: column 'price' has decimal commas"):
        wa.find_itemsets(dask.dataframe.from_pandas(frame, npartitions=1), 0.5)


def test_a_column_that_changes_within_one_basket_names_no_customers(client, shop):
    log = shop[0].copy()
    log.loc[0, "household_id"] = 999
    rules = wa.find_rules(dask.dataframe.from_pandas(log, npartitions=3), 0.05, min_confidence=0)
    with pytest.raises(wa.InputError, match="has no customers"):
        rules.with_measures("customers")
