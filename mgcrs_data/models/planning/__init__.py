"""From the dialogue so far to an act: cues read off the text, then a ranking of topics and attributes."""
