"""Itemsets and rules at a fixed support, as library calls beside the Python peers."""

import generate
from measure import Setup, heading, print_mean, ratio, row, times

PUBLIC_JOBS = [  # name, file, least count, and a higher one that frames of all rules can hold
    ("chess", "chess.dat", 1598, 2557),
    ("mushroom", "mushroom.dat", 813, 2031),
    ("connect-10k", "connect-10k.dat", 9000, 9800),
    ("accidents-10k", "accidents-10k.dat", 3000, 4000),
    ("t40-10k", "t40-10k.dat", 100, 150),
    ("retail", "retail.dat", 18, None),  # its one-hot frame has 1.5 billion cells
    ("groceries", "groceries.basket", 5, 5),
]


def run(setup: Setup) -> None:
    jobs = [
        (name, path, *counts) for name, file, *counts in PUBLIC_JOBS if (path := setup.find(file))
    ]
    if not setup.data:
        jobs = [
            ("dense", setup.made("dense.dat", generate.dense_baskets, 10_000, 30), 1400, 2000),
            ("sparse", setup.made("sparse.dat", generate.baskets, 50_000, 1000), 10, 10),
        ]

    for title, job, peers in (
        ("Itemsets from a list of baskets", "itemsets", ["pyfim", "rusket"]),
        ("Rules with one consequence, from a list of baskets", "rules", ["pyfim"]),
        ("From a one-hot frame to a frame of all rules", "frame", ["mlxtend", "rusket"]),
    ):
        against = [[peer] for peer in peers] if job == "frame" else [peers]
        ratio_names = ["over " + " and ".join(group) for group in against]
        heading(title, "data", "count", "found", "wekapriori", *peers, *ratio_names, "same")
        ratios = []
        for name, path, low_count, high_count in jobs:
            if not (count := high_count if job == "frame" else low_count):
                continue
            ours = setup.library("wekapriori", job, path, count)
            theirs = {peer: setup.library(peer, job, path, count) for peer in peers}
            ratios.append([ratio(ours, *map(theirs.get, group)) for group in against])
            answers = [timing.answer for timing in (ours, *theirs.values()) if timing]
            same = setup.agree(f"{job} of {name}", *answers)
            row(
                name,
                count,
                f"{answers[0][0]:,}",
                ours,
                *theirs.values(),
                *map(times, ratios[-1]),
                same,
            )
        for ratio_name, column in zip(ratio_names, zip(*ratios)):
            print_mean(column, f"Geometric mean {ratio_name}")
