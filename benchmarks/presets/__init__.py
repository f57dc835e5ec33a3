"""Models with settings; installed as `mgcrs_data._presets`."""
