"""From votes to results: aggregation, adjudication, the labelled corpus and systems' ratings."""
