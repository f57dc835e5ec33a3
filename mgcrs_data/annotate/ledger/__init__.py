"""What was pushed and what came back: its files, and the votes that they come to."""
