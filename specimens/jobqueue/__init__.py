"""The job table as outbox and lease, which the Celery tasks of every app run on.

A write records which kinds of job it may have made necessary (`outbox`). A worker turns that into jobs
(`scheduling`), takes a lease on the most urgent (`leases`) and runs it (`runner`).
"""
