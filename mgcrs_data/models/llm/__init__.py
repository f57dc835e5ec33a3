"""Large language models, local or behind a server. Both get the same messages."""
