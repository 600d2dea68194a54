"""Check our IB1-IG and IGTree against TiMBL on the same features: decisions and speed."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import typer
from combination_study import Part
from reporting import publish, table

from spacy_colloc.chunking.brackets import encode
from spacy_colloc.components.architectures import mbl_chunker
from spacy_colloc.learners import IB1IG, IGTree

PEERS = {"IB1-IG, k = 3": (IB1IG(k=3), ["-a0", "-k3"]), "IGTree": (IGTree(), ["-a1"])}


def main(archives: Path, metrics: Path) -> None:
    if not shutil.which("timbl"):
        sys.exit("This check needs TiMBL. On Debian: apt-get install timbl")
    parts = {name: Part(archives, name) for name in ("train", "test")}
    features = {name: mbl_chunker().features(part.text) for name, part in parts.items()}
    tags = {name: encode(part.gold, part.text.first)["IOB1"] for name, part in parts.items()}
    numbered = np.unique(np.concatenate(list(features.values())), return_inverse=True)[1]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, own in zip(parts, np.split(numbered, [len(tags["train"])]), strict=True):
            np.savetxt(Path(folder, name), np.column_stack([own, tags[name]]), fmt="%d")
        for name, (learner, options) in PEERS.items():
            learner.fit(features["train"][:500], tags["train"][:500]).predict(features["train"][:5])
            started = time.perf_counter()
            ours = learner.fit(features["train"], tags["train"]).predict(features["test"])
            our_time, started = time.perf_counter() - started, time.perf_counter()
            command = ["timbl", "-f", "train", "-t", "test", "-o", "out", *options]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            their_time = time.perf_counter() - started
            agreement = 100 * (ours == np.loadtxt(Path(folder, "out"), dtype=int)[:, -1]).mean()
            rows.append([name, agreement, our_time, their_time, their_time / our_time])
    method = (
        "Written by `spacy project run compare-timbl`. IOB1 tags from four words and POS tags to "
        "each side: training on 90% of sections 15-18, and then classifying section 20, on one "
        "thread. TiMBL's time includes reading its two files."
    )
    header = ["Learner", "Same decisions, %", "Our seconds", "TiMBL's seconds", "Times as fast"]
    publish(metrics, "timbl", ["# Beside TiMBL", method, table(header, rows)])


if __name__ == "__main__":
    typer.run(main)
