"""Speed scripts and checks. Only the presets, the suites and the published figures ship with the package."""
