"""Lists and edit forms, one module for each subject."""

from . import authorisations, climate, creep, instruments, jobs, mixes, people, projects, results, samples  # noqa: F401
