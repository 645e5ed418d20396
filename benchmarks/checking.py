"""The checker's hints, on every small change to every answer that makes it fail."""

import gc
import time
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from exercises.answers import lines_shown, proofs, without_hints
from exercises.mutants import changed_lines, mutants, renamed
from exercises.printed import SOLUTIONS

from pact_lesson.exercises import check


def one_exercise(name):
    """Counts, and the seconds of each verdict, as the mutants are and with other names."""
    warnings.simplefilter("ignore")
    cell, counts, seconds = SOLUTIONS[name], Counter(), []
    cell.verdict()
    gc.collect()  # or dead asyncio tasks are frozen too, and every run looks through them
    gc.freeze()  # a notebook has far fewer objects to look through than this process
    for _, mutant in mutants(cell.source):
        lines = changed_lines(cell.source, mutant)
        for form, source in (("as printed", mutant), ("renamed", renamed(mutant))):
            with proofs() as repaired:
                started = time.process_time()
                verdict = cell.verdict(source)
                seconds.append(time.process_time() - started)
            if verdict.passed:
                break
            counts[form, "failing"] += 1
            counts[form, "line"] += bool(lines & lines_shown(verdict))
            counts[form, "hint"] += len(repaired)
            with without_hints():
                counts[form, "false"] += sum(not check(name, each) for each in repaired)
    return counts, seconds


def measure():
    print("\nHints for mutants that fail")
    with ProcessPoolExecutor(max_tasks_per_child=1) as processes:
        results = list(processes.map(one_exercise, SOLUTIONS))
    counts = sum((each for each, _ in results), Counter())
    for form in ("as printed", "renamed"):
        failing, line, hint, false = (counts[form, n] for n in ("failing", "line", "hint", "false"))
        print(
            f"  {form:11} {failing} fail, {line / failing:.1%} are shown the changed line, "
            f"{hint / failing:.1%} get a hint, {false} hints are false"
        )
        yield f"2 in 3 mutants are shown their line, {form}", line >= 2 / 3 * failing
        yield f"no false hint, {form}", not false
    seconds = sorted(each for _, times in results for each in times)
    slowest = max(zip(results, SOLUTIONS, strict=True), key=lambda each: max(each[0][1]))[1]
    print(f"  a verdict takes {seconds[len(seconds) // 2]:.2f} s (median)", end="")
    print(f", and at most {seconds[-1]:.2f} s, in {slowest}")
    yield "a verdict within 2 s", seconds[-1] <= 2
