"""The dataset card of a release."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from labeling.evaluation.splits import SPLITS

SOURCES = {
    "agreement": "Independent answers agreed, and were averaged",
    "vote": "Answers differed, and others voted for one",
    "refinement": "One person refined a pre-label",
    "single": "One person's answer, unchecked",
    "adjudication": "An admin decided",
    "edit": "An admin edited earlier gold",
    "revert": "An admin went back to earlier gold",
    "import": "Imported; how it was made is not known here",
}


def card(title: str, note: str, facts: Mapping[str, Any]) -> str:
    by_split = ("", *SPLITS, "all")

    def spread(rows: Iterable[Mapping[str, Any]]) -> list[Sequence[object]]:
        return [(row["name"], *row["counts"], sum(row["counts"])) for row in rows]

    sections = [
        f"# {title}",
        note,
        f"{facts['images']:,} images, frozen on {facts['date']}. "
        f"The labels' fingerprint is `{facts['fingerprint']}`.",
        "## Counts",
        _table(by_split, spread([{"name": "images", "counts": facts["splits"]}])),
        "Shapes of each class:",
        _table(by_split, spread(facts["classes"])),
        *(
            ["Images with each attribute:", _table(by_split, spread(facts["attributes"]))]
            if facts["attributes"]
            else []
        ),
        "Test images of each grade:",
        _table(("grade", "images"), [(row["name"], row["count"]) for row in facts["grades"]]),
        "## Provenance",
        _table(
            ("how the label became gold", "images"),
            [(SOURCES[row["name"]], row["count"]) for row in facts["sources"]],
        ),
        f"Labels that people began from a pre-label: {facts['from_prelabel']:,}.",
        "## Agreement",
        _agreement(facts["agreement"]),
        "## Policy",
        "As it stood when the release was made; older labels may have been made under another.",
        _table(("setting", "value"), facts["policy"].items()),
        "## Files",
        "`images.tsv` gives each image's original name, checksum, attributes, split and grade. "
        "`manifest.json` gives the SHA-256 of every other file. Images known to show one cell, "
        "or to be copies of each other, share a split.",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _agreement(agreement: Mapping[str, Any]) -> str:
    if not agreement["compared"]:
        return "No image has several independent answers, so agreement was not measured."
    text = (
        f"{agreement['compared']:,} images had several independent answers. Of those, "
        f"{agreement['unanimous']:,} agreed in their first round."
    )
    if agreement["deviation_px"] is None:
        return text
    return (
        f"{text} A mark lay {agreement['deviation_px']:.2f} px from the average of its object's marks, "
        f"as a mean over {agreement['measured']:,} of these images."
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Padded, since the card is read as plain text too."""
    head, *body = [[str(cell).replace("|", r"\|") for cell in line] for line in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(head, *body, strict=True)]
    lines = [head, ["-" * width for width in widths], *body]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
