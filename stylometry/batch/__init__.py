"""Runs work over many texts in chunks: in this process, in worker processes or on a Dask cluster."""
