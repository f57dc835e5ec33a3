"""Label Studio servers: installing, starting and calling them. Only this needs the `annotate` extra."""
