"""REST for reports over many recordings."""

from fastapi import APIRouter

router = APIRouter(prefix="/v1", tags=["Insights"])
