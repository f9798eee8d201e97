"""A mistake in an entry of the catalogue is refused before anything is generated from it."""

import pytest
import yaml

from rdmacatalogue.entries import CatalogueError, read_catalogue

ENTRY = {"title": "A cable is hot", "scope": "node", "worst": "warning", "alert": "$port on $node is hot.",
         "meaning": "m", "steps": ["s"]}


def write(path, entry):
    path.write_text(yaml.safe_dump({"section": "Cables", "findings": {"cable_hot": entry}}))


@pytest.mark.parametrize("change, words", [
    ({"holds": "5s"}, "holds"),
    ({"hold": 5}, "like 500ms"),
    ({"worst": "fatal"}, "worst is"),
    ({"severity": "info at first"}, "when it is warning"),
    ({"steps": []}, "list of sentences"),
    ({"steps": "Cool it."}, "list of sentences"),
    ({"steps": [{"Run this": "sensors"}]}, "list of sentences"),
    ({"explained_by": ["cable_cold"]}, "cable_cold"),
    ({"thresholds": {"celsius": {"default": 70}}}, "why"),
    ({"alert": ""}, "has an alert if"),
    ({"worst": "info"}, "has an alert if"),
    ({"alert": "$cable is hot."}, "uses .cable"),
])
def test_a_bad_entry_is_named(tmp_path, change, words):
    write(tmp_path / "cables.yaml", ENTRY | change)
    with pytest.raises(CatalogueError, match=f"cable_hot: .*{words}"):
        read_catalogue(tmp_path)


def test_a_code_has_one_entry(tmp_path):
    write(tmp_path / "cables.yaml", ENTRY)
    assert [entry.code for entry in read_catalogue(tmp_path)] == ["cable_hot"]
    write(tmp_path / "more.yaml", ENTRY)
    with pytest.raises(CatalogueError, match="one entry"):
        read_catalogue(tmp_path)
