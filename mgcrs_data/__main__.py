"""`python -m mgcrs_data` is the `mgcrs` command."""

from mgcrs_data.cli import main

main(prog_name="mgcrs")
