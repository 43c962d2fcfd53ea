"""The one way in which work is spread over workers: threads, processes or a cluster."""

from smhd_core.runtime.cores import while_wanted, worker_count, workers
from smhd_core.runtime.spreading import remember_each, spread

__all__ = ["remember_each", "spread", "while_wanted", "worker_count", "workers"]
