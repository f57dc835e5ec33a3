"""Short ways to make sources and graphs."""

import csv
from importlib.resources import files

import pytest

from mgcrs_data.graph import Graph, GraphRow, build


@pytest.fixture
def table(tmp_path):
    """Write a CSV file from lines whose cells are separated by commas, or from rows."""

    def write(name, *rows, header="domain,subject,relation,object"):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            lines = [header, *rows] if header else rows
            csv.writer(file).writerows(row.split(",") if isinstance(row, str) else row for row in lines)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def graph_of():
    """A graph of exactly these `domain,subject,relation,object` lines."""
    return lambda *lines: Graph.from_rows(GraphRow(*line.split(","), ("test",)) for line in lines)


@pytest.fixture(scope="session")
def lines():
    return lambda graph: {f"{r.domain},{r.subject},{r.relation},{r.object}" for r in graph}


@pytest.fixture(scope="session")
def sample():
    return build(str(files("mgcrs_data") / "sample" / "triples.csv")).graph
