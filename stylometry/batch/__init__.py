"""Chunked runs: local workers and Dask."""
