"""Annotation in Label Studio: servers, four kinds of work, a ledger of the labels, agreement and merging."""

from mgcrs_data.annotate.items.systems import System
from mgcrs_data.annotate.merging.merge import Merged, merge
from mgcrs_data.annotate.pulling import Pulled, pull
from mgcrs_data.annotate.pushing.handover import push, reassign
from mgcrs_data.annotate.pushing.rounds import push_acts, push_quality, push_ratings, push_triples
from mgcrs_data.annotate.reports.agreement import FieldAgreement, agreement
from mgcrs_data.annotate.reports.progress import Status, status
from mgcrs_data.annotate.server.sync import Sent, serve, stop
from mgcrs_data.annotate.server.team import ServerError, Team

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
