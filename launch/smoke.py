"""The steps of smoke.sh. The devices go to one process at a time, since a TPU takes no more."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
WIDTH, DEV_PAIRS, STEPS, KILLED_AFTER = 24, 64, 120, 40
TIMED_SECONDS = 2.0
# Shares of the outputs that must be equal, and differences in a log-probability for each token.
SAME_OUTPUTS, SCORE_TOLERANCE, LOSS_TOLERANCE = 0.95, 1e-3, 0.05


def write_pairs(work: Path) -> None:
    from paracore.readers import ReadOptions, read_pairs

    files = sorted((ROOT / "recipes/default/rewrites").glob("*.tsv"))
    pairs = [pair for file in files for pair in read_pairs(file, ReadOptions(columns=("source", "medium")))]
    short = [json.dumps({"source": p.a, "target": p.b}) for p in pairs if 0 < len(p.a) < 50 > len(p.b) > 0]
    (work / "dev.jsonl").write_text("\n".join(short[:DEV_PAIRS]))
    (work / "train.jsonl").write_text("\n".join(short[DEV_PAIRS:]))


def start(*arguments: object, **variables: str) -> subprocess.Popen[str]:
    command, pipe = [sys.executable, *map(str, arguments)], subprocess.PIPE
    return subprocess.Popen(command, env=os.environ | variables, stdout=pipe, stderr=pipe, text=True)


def finish(process: subprocess.Popen[str]) -> tuple[Any, str]:
    """The last line of its output, as JSON, and its log."""
    output, log = process.communicate()
    if process.returncode:
        sys.exit(f"FAILED  {process.args}\n{output}{log}")
    return json.loads(output.splitlines()[-1]), log


def start_training(work: Path, name: str, **variables: str) -> subprocess.Popen[str]:
    settings = {
        "preset": "editor",
        "train": work / "train.jsonl",
        "dev": work / "dev.jsonl",
        "dictionary": ROOT / "dge_jax/bundled/fast/dictionary",
        "workdir": work / name,
        "vocabulary-size": 1000,
        "embedding-size": 64,
        "hidden-size": 128,
        "widths": WIDTH,
        "max-length": WIDTH,
        "batch-size": 32,
        "workers": 1,
        "warmup-steps": 10,
        "steps": STEPS,
        "checkpoint-every": KILLED_AFTER,
    }
    flags = (f"--{flag}={value}" for flag, value in settings.items())
    return start("-m", "dge_jax", "train", *flags, **variables)


def decode(work: Path) -> dict[str, Any]:
    """Each dev sentence's best output and score, decoded in order and then among other neighbours."""
    from dge_jax import Paraphraser

    sources = [json.loads(line)["source"] for line in (work / "dev.jsonl").read_text().splitlines()]
    paraphraser = Paraphraser.load(work / "resumed", beam=4)

    def best(texts: list[str]) -> dict[str, tuple[str, float]]:
        results = paraphraser.paraphrase(texts, n=1, raw=True)
        return {r.source: (r.paraphrases[0].text, r.paraphrases[0].score) for r in results}

    return {"in order": best(sources), "regrouped": best(sources[::-2]) | best(sources[-2::-2])}


def throughput(work: Path, dtype: str) -> dict[str, float]:
    """Updates of the paper's network on a batch of the training pairs, which is sent anew at each step."""
    import dataclasses
    import itertools

    import jax
    import numpy as np

    from dge_jax.data.pipeline import Batches
    from dge_jax.data.store import Store
    from dge_jax.model.generator import SETUP, open_setup, untrained
    from dge_jax.training.presets import PRESETS
    from dge_jax.training.setup import EXAMPLES
    from paracore.training import parallel
    from paracore.training.update import initial_state, make_update

    paper = PRESETS["paper"].changed({"dtype": dtype})
    generator = dataclasses.replace(untrained(open_setup(work / "resumed")), config=paper.model)
    rows = (8 if jax.default_backend() == "cpu" else 1024) * jax.device_count()
    store = Store(work / "resumed" / SETUP / EXAMPLES)
    epoch = Batches(store, generator.preprocessor, rows, 0, range(rows))
    # One batch of an epoch is short.
    pairs, step = max((len(epoch.schedule[step][0]), step) for step in (0, 1))
    batch, rng = epoch.at(step), np.random.default_rng(0)
    params = {
        name: rng.normal(0, 0.05, leaf.shape).astype("f") for name, leaf in generator.pure.shapes.items()
    }
    update = make_update(paper.loop, generator.pure.loss, {})
    state, totals = update(parallel.replicate(initial_state(paper.loop, params)), batch)
    total, tokens = parallel.unreplicate(totals).tolist()
    batches, steps, began = parallel.prefetch_to_devices(itertools.repeat(batch)), 0, time.perf_counter()
    while time.perf_counter() - began < TIMED_SECONDS:
        for placed in itertools.islice(batches, 5):
            state, totals = update(state, placed)
        totals.block_until_ready()
        steps += 5
    rate = steps / (time.perf_counter() - began)
    last = parallel.unreplicate(totals).tolist()[0] / tokens
    return {"rows": pairs, "steps": rate, "tokens": rate * tokens, "first": total / tokens, "last": last}


def on_the_devices(work: Path) -> dict[str, Any]:
    import jax

    devices = f"{jax.device_count()} x {jax.devices()[0].device_kind}, JAX {jax.__version__}"
    return {"devices": devices} | decode(work)


def speeds(work: Path) -> dict[str, Any]:
    return {dtype: throughput(work, dtype) for dtype in ("float32", "bfloat16")}


def check(work: Path) -> bool:
    began, verdicts = time.perf_counter(), []

    def report(passed: bool, finding: str) -> None:
        verdicts.append(passed)
        print(f"{'ok' if passed else 'FAILED':<7}{time.perf_counter() - began:4.0f} s  {finding}")

    write_pairs(work)
    on_cpu = start_training(work, "cpu", JAX_PLATFORMS="cpu")
    try:
        killed = start_training(work, "resumed")
        while killed.poll() is None and not any(work.glob("resumed/checkpoints/*/manifest.json")):
            time.sleep(0.005)
        killed.kill()
        log = killed.communicate()[1]
        report(
            killed.returncode < 0, "killed training at its first checkpoint" + log * (killed.returncode > 0)
        )
        scores, log = finish(start_training(work, "resumed"))
        report("resuming after step" in log and scores["step"] == STEPS, f"resumed it to step {STEPS}")
        unbroken, _ = finish(on_cpu)
    finally:
        on_cpu.kill()
    report(
        abs(scores["loss"] - unbroken["loss"]) < LOSS_TOLERANCE,
        f"dev loss {scores['loss']:.4f}; an unbroken run on the CPU has {unbroken['loss']:.4f}",
    )

    on_cpu = start(__file__, work, "decode", JAX_PLATFORMS="cpu")
    found, expected = finish(start(__file__, work, "on_the_devices"))[0], finish(on_cpu)[0]["in order"]
    ours = found["in order"]
    report(ours == found["regrouped"], f"decoded on {found['devices']}; the same in other batches")
    gaps = [abs(score - expected[key][1]) for key, (text, score) in ours.items() if text == expected[key][0]]
    gap = max(gaps, default=float("inf"))
    report(
        len(gaps) >= SAME_OUTPUTS * len(ours) and gap < SCORE_TOLERANCE,
        f"{len(gaps)} of {len(ours)} outputs equal the CPU's, with scores at most {gap:.1e} apart",
    )

    timed, _ = finish(start(__file__, work, "speeds"))
    for dtype, run in timed.items():
        report(
            run["last"] < run["first"] and abs(run["first"] - timed["float32"]["first"]) < LOSS_TOLERANCE,
            f"{dtype}: {run['steps'] * run['rows']:,.0f} pairs and {run['tokens']:,.0f} tokens a second "
            f"in batches of {run['rows']}; loss from {run['first']:.4f} to {run['last']:.4f}",
        )
    return all(verdicts)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        from paracore.cli import runtime

        runtime.keep_freed_memory()
        runtime.cache_compilations()
        step = {"decode": decode, "on_the_devices": on_the_devices, "speeds": speeds}[sys.argv[2]]
        print(json.dumps(step(Path(sys.argv[1]))))
    else:
        with contextlib.ExitStack() as stack:
            folder = Path(sys.argv[1] if sys.argv[1:] else stack.enter_context(tempfile.TemporaryDirectory()))
            folder.mkdir(parents=True, exist_ok=True)
            if any(folder.iterdir()):
                sys.exit(f"{folder}: is not empty")
            sys.exit(0 if check(folder) else 1)
