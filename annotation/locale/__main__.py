"""Lists what the catalogues lack. With `--update`, it adds blank entries to fill in."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Formatter

import polib

from annotation.locale import CATALOGUES
from annotation.locale.extraction import Findings, Text, extract

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m annotation.locale", description=__doc__)
    parser.add_argument("--update", action="store_true", help="add new texts, and drop those no longer used")
    parser.add_argument("--source", action="store_true", help="list only the faults in the source")
    options = parser.parse_args()
    findings = extract(ROOT)
    faults = list(findings.faults)
    for path in () if options.source else CATALOGUES.values():
        catalogue = polib.pofile(str(path), wrapwidth=0)
        if options.update:
            update(catalogue, findings)
            catalogue.save()
        faults += [f"{path.name}: {fault}" for fault in faults_of(catalogue, findings)]
    print(*faults, sep="\n", end="\n" if faults else "")
    sys.exit(1 if faults else 0)


def update(catalogue: polib.POFile, findings: Findings) -> None:
    known = {_text_of(entry): entry for entry in catalogue}
    catalogue.clear()
    for text, files in sorted(findings.files_by_text.items(), key=lambda item: (min(item[1]), item[0])):
        entry = known.get(text) or polib.POEntry(
            msgid=text.singular,
            msgid_plural=text.plural,
            msgctxt=text.context or None,
            msgstr_plural=dict.fromkeys(range(_plural_forms(catalogue)), "") if text.plural else {},
        )
        entry.occurrences = [(file, "") for file in sorted(files)]
        catalogue.append(entry)


def faults_of(catalogue: polib.POFile, findings: Findings) -> Iterator[str]:
    entries = {_text_of(entry): entry for entry in catalogue}
    for text, files in findings.files_by_text.items():
        entry = entries.get(text)
        if entry is None or not entry.translated():
            yield f"no translation of {text.singular!r} ({min(files)})"
        elif {Path(file).suffix for file in files} - {Path(file).suffix for file, _ in entry.occurrences}:
            yield f"{text.singular!r} is now used in both the server and the browser; run with --update"
        else:
            wanted = _parameters(text.singular) | _parameters(text.plural)
            # A language's form for one thing may leave the number out.
            optional = {"count"} if text.plural else set()
            forms = entry.msgstr_plural.values() or [entry.msgstr]
            if any(_parameters(form) | optional != wanted | optional for form in forms):
                yield f"the translation of {text.singular!r} has other parameters than the English"


def _text_of(entry: polib.POEntry) -> Text:
    return Text(entry.msgid, entry.msgid_plural, entry.msgctxt or "")


def _plural_forms(catalogue: polib.POFile) -> int:
    return int(catalogue.metadata["Plural-Forms"].partition(";")[0].partition("=")[2])


def _parameters(template: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(template) if name}


if __name__ == "__main__":
    main()
