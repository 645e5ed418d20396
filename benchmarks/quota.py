"""Refusals and time under a sliding quota, beside other limiters. On the virtual clock."""

from dataclasses import replace
from functools import partial
from statistics import mean

from helpers import defined_in

from pact_lesson import DeleteUsers, LogNormal, Rate, across_seeds, pact, pool, simulate

WORKLOAD = DeleteUsers(200, latency=LogNormal(0.2, 0.6))
TRANSITS = (0, 0.05, 0.2, 1)


def peers():
    """The other libraries, wrapped exactly as notebook 07 shows them."""
    names = defined_in("07")
    return {name: names[f"with_{name}"] for name in ("aiolimiter", "aiometer", "pyrate")}


def best_schedule(seed):
    """Ten calls on each whole second, in order, with no transit."""
    run = simulate(pact, replace(WORKLOAD, seed=seed, quota=200), concurrency=200)
    return max(span.task // 10 + span.end for span in run.spans)


def measure():
    best = mean(map(best_schedule, range(20)))
    pooled = partial(pool, concurrency=25, fail_fast=False)
    strategies = {
        "all at once": partial(pact, concurrency=200, fail_fast=False),
        **peers(),
        "pact(10, 1)": partial(pact, concurrency=10, interval=1, fail_fast=False),
        "Rate(10)": partial(pooled, rate=Rate(10)),
        "Rate(10, transit=0.05)": partial(pooled, rate=Rate(10, transit=0.05)),
    }
    print(f"\nRefused, and time against the best schedule ({best:.1f} s), by longest transit")
    print(" " * 24 + "".join(f"{transit:>15} s" for transit in TRANSITS))
    refused, time = {}, {}
    for name, strategy in strategies.items():
        print(f"  {name:22}", end="")
        for transit in TRANSITS:
            runs = across_seeds(strategy, replace(WORKLOAD, transit=transit)).runs
            refused[name, transit] = mean(run.refused for run in runs)
            time[name, transit] = mean(run.duration for run in runs) / best
            print(f"{refused[name, transit]:9.1f} {time[name, transit]:5.3f} x", end="")
        print()
    yield "Rate(10) is never refused", not any(refused["Rate(10)", t] for t in TRANSITS)
    yield "Rate(10) within 1.30 x", time["Rate(10)", 0.05] <= 1.30
    informed = "Rate(10, transit=0.05)", 0.05
    yield "Rate with transit within 1.06 x", not refused[informed] and time[informed] <= 1.06
