"""One module for each kind of file, with an `IMPORTER`."""
