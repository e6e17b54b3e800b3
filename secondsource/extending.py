"""What a model, engine, store, lane or check of your own is written with."""

from secondsource.agent.inputs import Extraction, Request
from secondsource.agent.protocols import Check, Context, Engine, Lane, Model, Replay, Store
from secondsource.graphstore.tables.schema import Column, Join, Schema, Table
from secondsource.graphstore.tables.store import Cell, RowStore
from secondsource.schemas.claim import Claim, Stretch
from secondsource.schemas.errors import EngineError, StoreError
from secondsource.schemas.report import Finding, Usage
from secondsource.schemas.verdict import CheckedClaim, Level, Reason, Receipt, Verdict

__all__ = [
    "Cell", "Check", "CheckedClaim", "Claim", "Column", "Context", "Engine", "EngineError", "Extraction",
    "Finding", "Join", "Lane", "Level", "Model", "Reason", "Receipt", "Replay", "Request", "RowStore",
    "Schema", "Store", "StoreError", "Stretch", "Table", "Usage", "Verdict",
]  # fmt: skip
