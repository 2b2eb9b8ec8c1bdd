"""What one copy of `run` is made of: Celery, and the loops that run beside its pool."""
