"""A graph or a part of it for other programs, and as a drawing."""
