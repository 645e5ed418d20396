"""Time and refusals when replies are slow, beside other limiters. On the virtual clock."""

from functools import partial
from itertools import product
from statistics import mean

from helpers import defined_in
from quota import best_time

from pact_lesson import DeleteUsers, LogNormal, Rate, Retry, across_seeds, is_refusal, pool

CALLS = (200, 2000)
REPLIES = (0.2, 1, 3)  # medians
TARGETS = {0.05: (1.10, 0), 0.2: (1.20, 0.01)}  # for each jitter: the time, and the share refused


async def with_our_rate(tasks, **options):
    rate, retry = Rate(10, **options), Retry(is_refusal, attempts=10)
    await pool(tasks, 100, rate=rate, retry=retry)


def measure():
    rows = {"Rate": with_our_rate, "learn_from": partial(with_our_rate, learn_from=is_refusal)}
    for name, limiter in defined_in("elective_libraries")["limiters"].items():
        rows.setdefault(name, partial(limiter, margin=0))
    for calls, jitter in product(CALLS, TARGETS):
        print(f"\n{calls:,} calls, 0 to {jitter} s of jitter: refused, and time against the best")
        print(" " * 18 + "".join(f"{f'replies of {reply} s':>18}" for reply in REPLIES))
        seeds = 20 if calls < 1000 else 5
        for name, strategy in rows.items():
            cells = []
            for reply in REPLIES:
                api = DeleteUsers(calls, latency=LogNormal(reply, 0.6), transit=jitter)
                runs = across_seeds(strategy, api, seeds=seeds).runs
                time = mean(run.duration for run in runs) / best_time(api, seeds)
                cells.append((mean(run.refused for run in runs) / calls, time))
            print(f"  {name:16}" + "".join(f"{share:10.1%} {time:5.3f} x" for share, time in cells))
            if name == "learn_from":
                most_time, most_refused = TARGETS[jitter]
                met = all(share <= most_refused and time <= most_time for share, time in cells)
                yield f"learn_from within {most_time} x, {calls} calls, jitter {jitter} s", met
