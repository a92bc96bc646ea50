"""From a table to records, through the services. This loads pandas, so pages leave it to workers."""
