from labeling.errors import InputError
from labeling.formats.base import Format
from labeling.formats.coco import Coco
from labeling.formats.csv import Csv
from labeling.formats.cvat import Cvat
from labeling.formats.dataset import Geometry
from labeling.formats.labelme import LabelMe
from labeling.formats.labelstudio import LabelStudio
from labeling.formats.pbd5k import Pbd5k
from labeling.formats.voc import Voc
from labeling.formats.yolo import Yolo

FORMATS: dict[str, Format] = {
    format.name: format
    for format in (Pbd5k(), Coco(), Yolo(), Cvat(), LabelMe(), LabelStudio(), Voc(), Csv())
}


def formats_for(geometry: Geometry) -> list[Format]:
    return [format for format in FORMATS.values() if geometry in format.geometries]


def format_named(name: str, geometry: Geometry) -> Format:
    if FORMATS.get(name) not in (usable := formats_for(geometry)):
        choices = [format.name for format in usable]
        raise InputError(
            "wrong_format",
            "{name!r} is not a format for {geometry} labels. Choose one of {choices}.",
            name=name,
            geometry=geometry,
            choices=choices,
        )
    return FORMATS[name]
