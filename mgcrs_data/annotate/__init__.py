"""Annotation in Label Studio: servers, four kinds of work, a ledger of the labels, agreement and merging."""

from mgcrs_data.annotate.agreeing import FieldAgreement, agreement
from mgcrs_data.annotate.exchange import Sent, serve, stop
from mgcrs_data.annotate.handover import push, reassign
from mgcrs_data.annotate.items.systems import System
from mgcrs_data.annotate.merging import Merged, merge
from mgcrs_data.annotate.planning import push_acts, push_quality, push_ratings, push_triples
from mgcrs_data.annotate.pulling import Pulled, pull
from mgcrs_data.annotate.standing import Status, status
from mgcrs_data.annotate.team import ServerError, Team

__all__ = [
    "FieldAgreement",
    "Merged",
    "Pulled",
    "Sent",
    "ServerError",
    "Status",
    "System",
    "Team",
    "agreement",
    "merge",
    "pull",
    "push",
    "push_acts",
    "push_quality",
    "push_ratings",
    "push_triples",
    "reassign",
    "serve",
    "status",
    "stop",
]
