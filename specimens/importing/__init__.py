"""From a table to records, through the services. Pages load only `options`: the rest needs pandas."""
