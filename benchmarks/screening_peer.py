"""CleanVision on one folder, for `screening.py`, which runs this with an interpreter that has it."""

import json
import os
import sys
import time
from pathlib import Path

from cleanvision import Imagelab

SPOILED = ("dark", "light", "low_information")
COPIES = ("exact_duplicates", "near_duplicates")


def main() -> None:
    started = time.perf_counter()
    lab = Imagelab(data_path=sys.argv[1], verbose=False)
    lab.find_issues({issue: {} for issue in SPOILED + COPIES}, n_jobs=os.cpu_count(), verbose=False)
    seconds = time.perf_counter() - started
    flags = lab.issues[[f"is_{issue}_issue" for issue in SPOILED]].any(axis=1)
    clusters = [[Path(path).name for path in paths] for issue in COPIES for paths in lab.info[issue]["sets"]]
    spoiled = [Path(path).name for path in flags.index[flags]]
    print(json.dumps({"clusters": clusters, "spoiled": spoiled, "seconds": seconds}))


if __name__ == "__main__":
    main()
