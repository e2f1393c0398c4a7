"""Run by the interpreter of tests/readers-requirements.txt: prints what other tools read in some exports."""

import json
import sys
from collections import defaultdict
from pathlib import Path

import datumaro
from label_studio_sdk.converter import Converter
from label_studio_sdk.label_interface import LabelInterface


def by_datumaro(folder, format):
    dataset = datumaro.Dataset.import_from(str(folder), format)
    labels = dataset.categories()[datumaro.AnnotationType.label]
    images = {}
    for item in dataset:
        shapes = defaultdict(lambda: defaultdict(list))
        for shape in sorted(item.annotations, key=lambda shape: shape.id):
            shapes[shape.type.name][labels[shape.label].name].append([float(value) for value in shape.points])
        images[item.id] = {"subset": item.subset, "size": item.media.data.shape[1::-1], **shapes}
    return images


def by_label_studio(folder, _):
    config = (folder / "label_config.xml").read_text()
    interface = LabelInterface(config)
    tasks = json.loads((folder / "tasks.json").read_text())
    converter = Converter(config, str(folder), download_resources=False)
    converter.convert(str(folder / "tasks.json"), str(folder / "converted"), "JSON_MIN", is_dir=False)
    return {
        "valid": all(
            interface.validate_task({"data": task["data"]})
            and interface.validate_annotation(task["annotations"][0])
            for task in tasks
        ),
        "tasks": json.loads((folder / "converted/result.json").read_text()),
    }


if __name__ == "__main__":
    root, read = Path(sys.argv[1]), {}
    for folder in root.iterdir():
        format = folder.name.partition("-")[0]
        read[folder.name] = (by_label_studio if format == "labelstudio" else by_datumaro)(folder, format)
    (root / "read.json").write_text(json.dumps(read))
