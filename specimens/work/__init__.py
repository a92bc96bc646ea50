"""The job queue. The database knows what work is owed; the broker only hurries it."""
