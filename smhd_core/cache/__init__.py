"""The user's private store of downloads and of results that are slow to compute."""

from smhd_core.cache.folders import cache_folder
from smhd_core.cache.keys import Ignored
from smhd_core.cache.results import Remembered, remember, shared_cache, without_cache
from smhd_core.cache.upkeep import trim

__all__ = [
    "Ignored",
    "Remembered",
    "cache_folder",
    "remember",
    "shared_cache",
    "trim",
    "without_cache",
]
