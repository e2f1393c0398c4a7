from random import Random
from uuid import uuid4

CODES = {"OK": [], "NG": ["short_overhang"], "RECHECK": ["uncertain"]}


def made_up_result(number):
    """A row as a station sends it, for a cell of 31 anodes with two views."""
    random = Random(number)
    [verdict] = random.choices(list(CODES), [90, 3, 7])
    overhang = random.gauss(120, 8)
    return {
        "id": str(uuid4()),
        "file": f"SN{number // 2:08d}-{number % 2}.png",
        "serial": f"SN{number // 2:08d}",
        "view": str(number % 2),
        "verdict": verdict,
        "codes": CODES[verdict],
        "uncertainty": random.random(),
        "anode_count": 31,
        "cathode_count": 30,
        "overhangs_px": [[round(overhang + plate, 3)] * 2 for plate in range(30)],
        "model": "Starter",
        "limits": {"min_overhang": 90, "max_overhang": 190},
    }
