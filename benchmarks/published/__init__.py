"""The papers' published figures; installed as `mgcrs_data._published`."""
