"""The enrichment service: queue, cluster access, Celery workers, queries and the command line.

For producers it offers `enqueue`, a function, and `enqueue_task`, the same as a Celery task. `app` is what
`celery -A worker` looks for. Each is made on first use, so that importing this package stays cheap.
"""

from typing import Any


def __getattr__(name: str) -> Any:
    if name == "enqueue":
        from worker.queue.ingest import enqueue

        return enqueue
    if name in ("app", "enqueue_task"):
        from worker.configuration import load_settings
        from worker.runtime.celery_app import ENQUEUE_TASK, create_app

        app = create_app(load_settings())
        globals().update(app=app, enqueue_task=app.tasks[ENQUEUE_TASK])
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
