"""A small shop: its graph, and a test dialogue in each language."""

import pytest
from builders import dialogue

from mgcrs_data.corpus import Act, Corpus, Turn
from mgcrs_data.graph import Graph, GraphRow

COLUMNS = ("Author", "Genre", "Year", "Pages", "Price")
BOOKS = {
    "Solaris": ("Stanislaw Lem", "science fiction", "1961", "204", "$8.50"),
    "Kindred": ("Octavia Butler", "science fiction", "1979", "264", "$9.99"),
    "Dawn": ("Octavia Butler", "science fiction", "1987", "248", "$7.25"),
    "Dracula": ("Bram Stoker", "horror", "1897", "418", "$4.99"),
    "Carrie": ("Stephen King", "horror", "1974", "199", "$6.50"),
    "It": ("Stephen King", "horror", "1986", "1138", "$15.99"),
    "2666": ("Roberto Bolano", "mystery", "2004", "898", "$19.00"),
    "The Moonstone": ("Wilkie Collins", "mystery", "1868", "528", "$5.75"),
}


@pytest.fixture(scope="session")
def books():
    cells = ((title, *cell) for title, row in BOOKS.items() for cell in zip(COLUMNS, row, strict=True))
    return Graph.from_rows(GraphRow("books", *cell, ()) for cell in cells)


@pytest.fixture(scope="session")
def shop_test():
    asking, chat = (Act("qa", "Dracula", ("Price",)),), (Act("chitchat"),)
    lines = [
        ("Good day to you", chat),
        ("Hello!", chat),
        ("And Dracula is yours for what sum?", asking),
        ("$4.99", asking),
    ]
    turns = [Turn(("user", "bot")[n % 2], text, acts=acts) for n, (text, acts) in enumerate(lines)]
    return Corpus.from_dialogues([dialogue("shop", *turns, language="en")])
