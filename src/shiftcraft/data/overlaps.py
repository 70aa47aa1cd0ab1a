"""Keeping a source from validating on a file that another source trains on."""

from dataclasses import replace
from pathlib import Path

from shiftcraft.files import read_json, write_json
from shiftcraft.study.artifacts import digest
from shiftcraft.study.sources import Domain, Part


def apart(name: str, sources: dict[str, Domain], folders: list[Path]) -> Domain:
    """What was dropped is recorded in the first folder, for when the raw data is absent."""
    source, key = sources[name], digest([name, [own.parts for own in sources.values()]])
    files = [folder / f"overlap-{key}.json" for folder in folders]
    if recorded := next((file for file in files if file.exists()), None):
        dropped, part = set((content := read_json(recorded))["dropped"]), Part(*content["val"])
        rows = {
            p: [r for r in own if p != "val" or r[2] not in dropped]
            for p, own in source.rows.items()
        }
        return replace(source, parts=source.parts | {"val": part}, rows=rows)
    others = (own.rows.get("train", ()) for each, own in sources.items() if each != name)
    validated = source.rows.get("val", [])
    dropped = {row[2] for row in validated}.intersection(row[2] for own in others for row in own)
    if not dropped:
        return source
    part = Part.of([row for row in validated if row[2] not in dropped])
    write_json(files[0], {"dropped": sorted(dropped), "val": part})
    return apart(name, sources, folders)
