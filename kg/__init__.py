"""The ontology, cleaning rules and question templates; installed as `mgcrs_data._kg`."""
