"""How far the annotators are, and how well they agree."""
