"""The published JSON Schemas; installed as `mgcrs_data._schemas`."""
