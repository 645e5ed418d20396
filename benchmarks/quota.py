"""Refusals and time under a sliding quota, beside other limiters. On the virtual clock."""

from dataclasses import replace
from functools import cache, partial
from statistics import mean

from helpers import defined_in

from pact_lesson import DeleteUsers, LogNormal, across_seeds, pact

WORKLOAD = DeleteUsers(200, latency=LogNormal(0.2, 0.6))
TRANSITS = (0.01, 0.05, 0.2, 1)


@cache
def best_time(api, seeds=20):
    """Ten calls on each whole second, in order, with no transit: the mean over the seeds."""
    unlimited = replace(api, quota=api.users, transit=0)
    runs = across_seeds(pact, unlimited, seeds=seeds, concurrency=api.users).runs
    return mean(max(span.task // 10 + span.end for span in run.spans) for run in runs)


def measure():
    best = best_time(WORKLOAD)
    # The limiters are wrapped exactly as the elective on libraries shows them.
    limiters = defined_in("elective_libraries")["limiters"]
    rows = {
        "all at once": lambda _: partial(pact, concurrency=200, fail_fast=False),
        "pact(10, 1)": lambda _: partial(pact, concurrency=10, interval=1, fail_fast=False),
    }
    for name, limiter in limiters.items():
        rows[name] = lambda _, limiter=limiter: partial(limiter, margin=0)
    for name, limiter in limiters.items():
        rows[f"{name}, told"] = lambda t, limiter=limiter: partial(limiter, margin=t)
    print(f"\nRefused, and time against the best schedule ({best:.1f} s), by longest transit")
    print(" " * 24 + "".join(f"{transit:>15} s" for transit in TRANSITS))
    refused, time = {}, {}
    for name, strategy in rows.items():
        print(f"  {name:22}", end="")
        for transit in TRANSITS:
            runs = across_seeds(strategy(transit), replace(WORKLOAD, transit=transit)).runs
            refused[name, transit] = mean(run.refused for run in runs)
            time[name, transit] = mean(run.duration for run in runs) / best
            print(f"{refused[name, transit]:9.1f} {time[name, transit]:5.3f} x", end="")
        print()
    yield "Rate(10) is never refused", not any(refused["Rate", t] for t in TRANSITS)
    yield "Rate(10) within 1.30 x", time["Rate", 0.05] <= 1.30
    told = "Rate, told", 0.05
    yield "Rate with transit within 1.06 x", not refused[told] and time[told] <= 1.06
