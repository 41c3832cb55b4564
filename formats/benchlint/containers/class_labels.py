"""Hugging Face stores a ClassLabel as a number, and its names in the metadata of the Arrow schema."""

from collections.abc import Mapping

import orjson

from benchlint.containers.base import reach


def class_names(metadata: Mapping[bytes, bytes] | None) -> dict[str, list[object]]:
    """For each column of such labels, or of lists of them."""
    described = orjson.loads((metadata or {}).get(b"huggingface", b"{}"))
    features = reach(described, "info.features")
    found = {}
    for column, feature in features.items() if isinstance(features, dict) else ():
        item = feature[0] if isinstance(feature, list) and feature else feature  # a list, before version 4
        for names in (reach(item, "names"), reach(item, "feature.names")):
            if isinstance(names, list):
                found[column] = names
    return found


def named(value: object, names: list[object]) -> object:
    """None for -1, which stands for no label."""
    if isinstance(value, list):
        return [named(item, names) for item in value]
    if type(value) is not int:
        return value
    return names[value] if 0 <= value < len(names) else None
